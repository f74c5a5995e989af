#include "analyzer/vm/runner.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/modules/load_order.h"
#include "analyzer/vm/boot_image.h"
#include "analyzer/vm/diagnosis.h"

#include <algorithm>
#include <array>
#include <fmt/chrono.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr int defaultDuration = 10;
constexpr int emulatorRetries = 2;
constexpr size_t runsKept = 50;
constexpr uintmax_t logDiskSize = uintmax_t{256} << 20U; // The most that analyze takes.

/// What a user's own workload can count on, where it is to be had.
constexpr std::array usualPrograms = {"ip?",        "tc?",    "ethtool?", "iperf3?", "netperf?",
                                      "netserver?", "aplay?", "arecord?", "amixer?", "iw?"};

std::string readWorkload(const RunOptions& options, const Target& target) {
  const fs::path& file = options.workload.empty() ? target.profile.workload : options.workload;
  if (file.empty()) {
    return "sleep \"$LOCKGAP_DURATION\"\n";
  }
  std::string script = withUnixLineEnds(readFile(file, limits::workload));
  if (script.find('\0') != std::string::npos) {
    throw Error("the workload " + file.string() + " is not a shell script",
                "To run a program, list it in a profile's `programs` and call it from a script.");
  }
  return script;
}

/// A kernel that lacks one of these would only stay silent until the supervisor gives up.
Kernel findGuestKernel(const RunOptions& options, const Target& target) {
  Kernel kernel = findKernelFor(options.kernel, target, options.build);
  std::vector<std::string> needed = {
      "CONFIG_MODULE_UNLOAD", "CONFIG_BLK_DEV_INITRD", "CONFIG_BINFMT_ELF", "CONFIG_BINFMT_SCRIPT",
      "CONFIG_DEVTMPFS",      "CONFIG_PROC_FS",        "CONFIG_SYSFS"};
  std::ranges::copy(kernel.architecture().guestOptions, std::back_inserter(needed));
  requireOptions(kernel, "the guest", needed);
  if (!options.build.plain) {
    requireOptions(kernel, "a run without --plain",
                   {"CONFIG_DEBUG_FS", "CONFIG_VIRTIO_PCI", "CONFIG_VIRTIO_BLK"});
  }
  return kernel;
}

fs::path makeRunDirectory(const RunOptions& options, const Target& target) {
  if (!options.output.empty()) {
    fs::create_directories(options.output);
    return fs::canonical(options.output);
  }
  const fs::path runs = cacheDirectory() / "runs";
  pruneOldest(runs, runsKept);
  return createUniqueDirectory(
      runs / fmt::format("{:%Y%m%d-%H%M%S}-{}-", fmt::localtime(std::time(nullptr)), target.name));
}

/// The kernel only warns about a parameter that a module lacks, and the run would seem to honour
/// it.
void checkParameters(const ModuleFile& module, const std::vector<std::string>& settings) {
  const std::vector<std::string> known = module.parameters();
  for (const std::string& setting : settings) {
    const std::string name = canonicalModuleName(setting.substr(0, setting.find('=')));
    if (std::ranges::find(known, name) == known.end()) {
      throw Error("the module " + module.name() + " has no parameter '" + name + "'",
                  known.empty() ? "It takes none." : "It takes: " + join(known, ", ") + ".");
    }
  }
}

} // namespace

// In this order, so that a mistake in the options is found before anything is fetched or built.
Runner::Runner(RunOptions options)
    : options_(std::move(options)), target_(findTarget(options_.target, options_.profile)),
      workload_(readWorkload(options_, target_)), kernel_(findGuestKernel(options_, target_)),
      bootImage_(bootImage(kernel_)), userSpace_(kernel_.architecture(), target_.profile.packages),
      build_(buildDriver(kernel_, target_, options_.build)),
      directory_(makeRunDirectory(options_, target_)), hold_(holdDirectory(directory_)) {
  build_.copyTo(directory_);
}

int Runner::duration() const {
  return options_.duration.value_or(target_.profile.duration.value_or(defaultDuration));
}

bool Runner::usesShippedWorkload() const {
  return options_.workload.empty() &&
         target_.profile.workload.parent_path() == resourceDirectory() / "guest";
}

// A shipped workload ends by itself, however long a busy host makes it wait for a link or a stream.
// A user's may be endless, or finite and long.
int Runner::workloadLimit() const {
  if (usesShippedWorkload()) {
    return duration() + 600;
  }
  if (options_.workload.empty()) {
    return duration() + 30;
  }
  return options_.duration ? duration() + 10 : std::max(duration() + 10, 60);
}

std::string Runner::runtimeParameters() const {
  // Nobody waits for this guest, so a stall may outlast a pause of the workload's.
  const char* thorough = "observe=1 stall_percent=40 linger_us=80000 backoff_ms=320 ";
  return (options_.runtimeDefaults ? "" : thorough) + join(options_.runtimeParameters, " ");
}

void Runner::addWorkload(GuestImage& image) const {
  for (const std::string& program : target_.profile.programs) {
    // What only the replaced workload needed may be missing.
    image.addProgram(options_.workload.empty() || program.ends_with('?') ? program : program + "?");
  }
  for (const std::string& pattern : target_.profile.files) {
    image.addFiles(pattern);
  }
  if (!options_.workload.empty()) {
    for (const char* program : usualPrograms) {
      image.addProgram(program);
    }
    image.addFiles("/usr/share/alsa/alsa.conf");
    image.addFiles("/usr/share/alsa/[cp]*");
  }
  for (const char* shell : {"bash", "dash"}) {
    if (workload_.starts_with("#!") && workload_.find(shell) < workload_.find('\n')) {
      image.addProgram(shell);
    }
  }
  image.addFile("/lockgap/workload", workload_, true);
}

std::string Runner::addModules(GuestImage& image) const {
  std::vector<fs::path> built = build_.modules;
  std::vector<std::string> wanted = target_.profile.stockModules;
  std::ranges::copy(build_.wanted, std::back_inserter(wanted));
  if (!build_.runtime.empty()) {
    built.push_back(build_.runtime);
  }
  const StockModules stock(kernel_);
  LoadOrder order(stock, built);
  const auto addList = [&](const std::string& list, std::vector<ModuleFile>& modules,
                           const std::map<std::string, std::string>& parameters) {
    std::string lines;
    for (ModuleFile& module : modules) {
      module.adoptVersions(build_.exports);
      image.addFile("/modules/" + module.name() + ".ko", module.bytes());
      const auto found = parameters.find(module.name());
      lines +=
          fmt::format("{} {} {}\n", module.name(), order.isBuilt(module.name()) ? "built" : "stock",
                      found == parameters.end() ? "" : found->second);
    }
    image.addFile("/etc/lockgap/" + list, lines);
  };

  if (!build_.runtime.empty()) {
    std::vector<ModuleFile> disk = order.take({"virtio_pci", "virtio_blk"});
    for (const ModuleFile& module : disk) {
      if (order.isBuilt(module.name())) {
        throw Error(module.name() +
                        " cannot be instrumented in the VM: the log is written through it",
                    "Use `lockgap build`, and load it on a machine that keeps the log elsewhere.");
      }
    }
    addList("disk-modules", disk, {});
    std::vector<ModuleFile> runtime = order.take({"lockgap"});
    checkParameters(runtime.back(), options_.runtimeParameters);
    addList("runtime-modules", runtime,
            {{"lockgap", "log=/dev/lockgap-log " + runtimeParameters()}});
  }

  std::vector<ModuleFile> drivers = order.take(wanted);
  const bool named = !target_.profile.modules.empty();
  const ModuleFile main = named ? ModuleFile(build_.modules.back()) : drivers.back();
  std::map<std::string, std::string> parameters{{main.name(), target_.profile.parameters}};
  for (const std::string& setting : options_.moduleParameters) {
    // As on the kernel's command line, `module.name=value` says whose it is.
    const size_t dot = setting.substr(0, setting.find('=')).find('.');
    const auto owner =
        std::ranges::find(drivers, canonicalModuleName(setting.substr(0, dot)), &ModuleFile::name);
    const bool namesOwner = dot != std::string::npos && owner != drivers.end();
    const ModuleFile& module = namesOwner ? *owner : main;
    const std::string own = namesOwner ? setting.substr(dot + 1) : setting;
    checkParameters(module, {own});
    parameters[module.name()] += " " + own;
  }
  addList("driver-modules", drivers, parameters);
  return main.name();
}

GuestOutcome Runner::supervise(const Machine& machine, const std::string& plan) const {
  GuestImage image(userSpace_);
  addWorkload(image);
  const std::string mainModule = addModules(image);
  // The author of a driver wants to see what it prints. Stock drivers only slow the run with that.
  const int consoleLevel = target_.profile.name.empty() ? 7 : 5;
  image.addFile("/etc/lockgap/settings",
                fmt::format("export LOCKGAP_DURATION={} LOCKGAP_MODULE={} LOCKGAP_CPUS={}\n"
                            "workload_limit={}\nconsole_level={}\nstatus_port={}\n",
                            duration(), shellQuote(mainModule), machine.cpus, workloadLimit(),
                            consoleLevel, machine.architecture->statusPort));
  if (!plan.empty()) {
    image.addFile("/etc/lockgap/confirm", plan);
  }
  image.write(machine.initramfs);

  progress(fmt::format("booting Linux {} on {} CPU{} ({})", kernel_.release, machine.cpus,
                       machine.cpus == 1 ? "" : "s", machine.kvm ? "KVM" : "emulated"));
  if (machine.logDisk.empty()) {
    return superviseGuest(machine, duration());
  }
  writeFile(machine.logDisk, "");
  fs::resize_file(machine.logDisk, logDiskSize);
  try {
    GuestOutcome outcome = superviseGuest(machine, duration());
    trimTrailingZeros(machine.logDisk);
    return outcome;
  } catch (const Interrupted&) {
    trimTrailingZeros(machine.logDisk);
    progress("interrupted; what was recorded is in " + machine.logDisk.string());
    throw;
  }
}

GuestOutcome Runner::superviseWithRetries(Machine& machine, const std::string& plan) const {
  GuestOutcome outcome = supervise(machine, plan);
  if (machine.kvm && outcome.state.stage == GuestStage::Booting) {
    progress("the guest did not start under KVM");
    machine.kvm = false;
    outcome = supervise(machine, plan);
  }
  for (int retry = 0; retry < emulatorRetries && !machine.kvm; ++retry) {
    const std::string console = readFile(machine.console);
    if (retry == 0 && frozeWhileBooting(outcome, console)) {
      progress("the emulated guest froze while it booted; starting again");
    } else if (ranStaleBreakpoint(console)) {
      progress("QEMU ran kernel code that had just been patched away, and the guest crashed; "
               "starting again");
    } else {
      break;
    }
    outcome = supervise(machine, plan);
  }
  return outcome;
}

Boot Runner::boot(const std::string& confirmationPlan) {
  const TemporaryDirectory scratch;
  const std::string prefix = confirmationPlan.empty() ? "" : "confirm-";
  Machine machine;
  machine.architecture = &kernel_.architecture();
  machine.kernelImage = bootImage_;
  machine.initramfs = scratch.path() / "initramfs";
  machine.status = scratch.path() / "status";
  machine.console = directory_ / (prefix + "console.txt");
  machine.logDisk = build_.runtime.empty() ? "" : directory_ / (prefix + "lockgap.log");
  machine.cpus = options_.cpus;
  machine.slowKernel = kernel_.has("CONFIG_KASAN") || kernel_.has("CONFIG_PROVE_LOCKING");
  machine.extraArguments = target_.profile.qemu;
  std::ranges::copy(options_.qemuArguments, std::back_inserter(machine.extraArguments));
  machine.kvm =
      machine.architecture->isHosts() && !machine.countsInstructions() && kvmLooksUsable();

  const GuestOutcome outcome = superviseWithRetries(machine, confirmationPlan);
  if (!outcome.state.failedToLoad.empty()) {
    StockModules(kernel_).requireReplaceable(outcome.state.failedToLoad);
  }
  const Diagnosis diagnosis = diagnose(outcome, machine);
  Boot result{machine.logDisk, machine.console, diagnosis.problems, {}, diagnosis.crashes};
  if (outcome.state.workloadStopped && !outcome.state.workloadBlockedIn) {
    // A shipped workload checks at its end that it moved data, so stopping it leaves a gap.
    (usesShippedWorkload() ? result.problems : result.notes)
        .push_back(fmt::format("the workload was still running after {} s, and was stopped",
                               workloadLimit()));
  }
  if (!build_.ignoredEdits.empty() && confirmationPlan.empty()) {
    result.notes.push_back(build_.describeIgnoredEdits());
  }
  if (!result.problems.empty()) {
    progress(join(result.problems, "; ") + ". From " + machine.console.string(),
             diagnosis.consoleExcerpt);
  }
  for (const std::string& note : result.notes) {
    progress(note);
  }
  return result;
}

} // namespace lockgap
