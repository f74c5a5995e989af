#include "analyzer/vm/runner.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/targets/profile_text.h"
#include "analyzer/vm/boot_image.h"
#include "analyzer/vm/diagnosis.h"
#include "analyzer/vm/monitor.h"

#include <algorithm>
#include <fmt/chrono.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr int emulatorRetries = 2;
constexpr size_t runsKept = 50;
constexpr uintmax_t logDiskSize = uintmax_t{256} << 20U; // The most that analyze takes.

constexpr const char* packagesInGuest = "/debian";

/// Each is at /mnt/NAME in the guest.
std::vector<Share> usersShares(const std::vector<fs::path>& folders) {
  std::vector<Share> shares;
  for (const fs::path& given : folders) {
    const fs::path folder = fs::canonical(given);
    const fs::path place = "/mnt" / folder.filename();
    if (std::ranges::count(shares, place, &Share::place) != 0 ||
        printable(place.native()) != place.native()) {
      throw Error("the guest cannot have " + given.string() + " at " + place.string(),
                  "Share folders whose names differ, and have no control characters.");
    }
    shares.push_back({folder, place});
  }
  return shares;
}

/// Refuses, before a long build, what would be refused after it.
RunOptions checked(RunOptions options) {
  const fs::path& file = options.newProfile;
  if (!file.empty() && (file.extension() != ".toml" || holdsData(file) || is_directory(file) ||
                        !is_directory(absolute(file).parent_path()))) {
    throw Error(
        "cannot write a profile to " + file.string(),
        "Give --write-profile a new file whose name ends in .toml, in a folder that exists.");
  }
  return options;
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

} // namespace

Runner::Runner(const RunOptions& options)
    : Runner(checked(options), findTarget(options.target, options.profile)) {}

// In this order, so that a mistake in the options is found before anything is fetched or built.
Runner::Runner(const RunOptions& options, const Target& target)
    : options_(options), workload_(options, target), shares_(usersShares(options.guest.shares)),
      subject_(prepareSubject(target, options)), modules_(subject_, options),
      bootImage_(bootImage(kernel())), userSpace_(kernel().architecture(), profile().packages),
      directory_(makeRunDirectory(options, subject_.target)), hold_(holdDirectory(directory_)) {
  subject_.build.copyTo(directory_);
  if (!options.newProfile.empty()) {
    saveProfile();
  }
  userSpace_.addIfAvailable(workload_.toolPackages());
  addShares();
}

void Runner::saveProfile() const {
  Profile saved = profile();
  if (saved.sources.empty()) {
    // A directory's profile is for --profile, which takes the sources from the directory.
    saved.sources = {"."};
    saved.modules = subject_.build.wanted;
  }
  if (!options_.workload.empty()) {
    saved.workload = options_.workload;
  }
  saved.duration = workload_.duration(profile());
  std::ranges::copy(options_.guest.qemuArguments, std::back_inserter(saved.qemu));
  writeFile(options_.newProfile, profileText(saved));
  progress("the profile is in " + options_.newProfile.string());
}

void Runner::addShares() {
  if (!options_.guest.packages.empty()) {
    packageRoot_ = userSpace_.add(options_.guest.packages);
    shares_.push_back({packageRoot_, packagesInGuest});
  }
  if (!shares_.empty()) {
    requireOptions(kernel(), "sharing a folder", {"CONFIG_9P_FS", "CONFIG_NET_9P_VIRTIO"});
  }
}

std::string Runner::guestSettings(const Machine& machine) const {
  // The author of a driver wants to see what it prints. Stock drivers only slow the run with that.
  const int consoleLevel = profile().name.empty() ? 7 : 5;
  std::vector<std::string> avoided = profile().avoid;
  if (commandsFor("unplug", machine.extraArguments).empty()) {
    avoided.emplace_back("unplug");
  }
  // The driver of shared folders does not resume.
  if (!shares_.empty()) {
    avoided.emplace_back("suspend");
  }
  std::vector<std::string> disks;
  for (const Disk& disk : machine.disks()) {
    disks.push_back(disk.serial);
  }
  return fmt::format(
      "export LOCKGAP_DURATION={} LOCKGAP_MODULE={} LOCKGAP_CPUS={} LOCKGAP_STATUS_PORT={}\n"
      "export LOCKGAP_AVOID={} LOCKGAP_SKIP_FILES={} LOCKGAP_NEEDS_DEVICE={}\n"
      "workload_limit={}\nconsole_level={}\ndisks={}\n",
      workload_.duration(profile()), shellQuote(modules_.mainModule()), machine.cpus,
      machine.architecture->statusPort, shellQuote(join(avoided, " ")),
      shellQuote(join(profile().skipFiles, "/")), !profile().workload.empty(),
      workload_.limit(profile()), consoleLevel, shellQuote(join(disks, " ")));
}

void Runner::equip(const Machine& machine, const std::string& plan) const {
  GuestImage image(userSpace_);
  workload_.addTo(image, profile());
  modules_.addTo(image);
  image.addFile("/etc/lockgap/settings", guestSettings(machine));
  std::string shares;
  for (size_t i = 0; i < shares_.size(); ++i) {
    shares += shareTag(i) + " " + shares_[i].place.string() + "\n";
  }
  image.addFile("/etc/lockgap/shares", shares);
  if (!packageRoot_.empty()) {
    image.linkToShare({packageRoot_, packagesInGuest});
  }
  if (!plan.empty()) {
    image.addFile("/etc/lockgap/confirm", plan);
  }
  image.write(machine.initramfs);

  if (const std::optional<int> megabytes = options_.guest.scratchMegabytes) {
    writeFile(machine.scratchDisk, "");
    fs::resize_file(machine.scratchDisk, static_cast<uintmax_t>(*megabytes) << 20U);
  }
  if (!machine.logDisk.empty()) {
    writeFile(machine.logDisk, "");
    fs::resize_file(machine.logDisk, logDiskSize);
  }
}

void Runner::announce(const Machine& machine) const {
  progress(fmt::format("booting Linux {} on {} CPU{} ({})", kernel().release, machine.cpus,
                       machine.cpus == 1 ? "" : "s", machine.kvm ? "KVM" : "emulated"));
}

GuestOutcome Runner::supervise(const Machine& machine, const std::string& plan) const {
  equip(machine, plan);
  announce(machine);
  try {
    return superviseGuest(machine, workload_.duration(profile()));
  } catch (const Interrupted&) {
    if (!machine.logDisk.empty()) {
      trimTrailingZeros(machine.logDisk);
      progress("interrupted; what was recorded is in " + machine.logDisk.string());
    }
    throw;
  }
}

bool Runner::needsAnotherStart(const GuestOutcome& outcome, Machine& machine, int& retries) {
  if (machine.kvm && outcome.state.stage == GuestStage::Booting) {
    progress("the guest did not start under KVM");
    machine.kvm = false;
    hasKvmFailed_ = true;
    return true;
  }
  if (machine.kvm || retries == emulatorRetries) {
    return false;
  }
  const std::string console = readFile(machine.console);
  if (retries++ == 0 && frozeWhileBooting(outcome, console)) {
    progress("the emulated guest froze while it booted; starting again");
    return true;
  }
  if (qemuCrashedWhileBooting(outcome)) {
    progress("QEMU crashed while the guest booted; starting again");
    return true;
  }
  if (ranStaleBreakpoint(console)) {
    progress("QEMU ran kernel code that had just been patched away, and the guest crashed; "
             "starting again");
    return true;
  }
  return false;
}

Machine Runner::makeMachine(const fs::path& scratch, const fs::path& prefix) const {
  const GuestOptions& guest = options_.guest;
  Machine machine;
  machine.architecture = &kernel().architecture();
  machine.kernelImage = bootImage_;
  machine.kernelArguments = profile().kernelArguments;
  std::ranges::copy(guest.kernelArguments, std::back_inserter(machine.kernelArguments));
  machine.initramfs = scratch / "initramfs";
  machine.status = scratch / "status";
  machine.monitor = scratch / "monitor";
  machine.console = directory_ / (prefix.native() + "console.txt");
  machine.diskModel = modules_.diskModel();
  machine.logDisk =
      subject_.build.runtime.empty() ? "" : directory_ / (prefix.native() + "lockgap.log");
  machine.scratchDisk = guest.scratchMegabytes ? scratch / "disk" : "";
  machine.moduleDisk = modules_.moduleImage();
  machine.shares = shares_;
  machine.cpus = guest.cpus;
  machine.memoryMegabytes = guest.memoryMegabytes.value_or(896 + (64 * guest.cpus));
  machine.slowKernel = kernel().has("CONFIG_KASAN") || kernel().has("CONFIG_PROVE_LOCKING");
  machine.extraArguments = profile().qemu;
  std::ranges::copy(guest.qemuArguments, std::back_inserter(machine.extraArguments));
  machine.kvm = machine.architecture->isHosts() && !machine.countsInstructions() &&
                !hasKvmFailed_ && kvmLooksUsable();
  return machine;
}

/// Where what ran is not quite what the user may think.
std::vector<std::string> Runner::notesOnSubject() const {
  std::vector<std::string> notes;
  if (!subject_.build.ignoredEdits.empty()) {
    notes.push_back(subject_.build.describeIgnoredEdits());
  }
  for (const SourceEdit& edit :
       target().directory.empty() ? profile().edits : std::vector<SourceEdit>()) {
    notes.push_back(
        fmt::format("{} was built with `{}` for `{}`", edit.file, edit.replace, edit.find));
  }
  if (!profile().avoid.empty()) {
    notes.push_back("these disturbances were left out: " + join(profile().avoid, ", "));
  }
  if (!profile().skipFiles.empty()) {
    notes.push_back("these attribute files were left alone: " + join(profile().skipFiles, ", "));
  }
  return notes;
}

Boot Runner::conclude(const GuestOutcome& outcome, const Machine& machine, bool isQuiet) {
  if (!machine.logDisk.empty()) {
    trimTrailingZeros(machine.logDisk);
  }
  if (!outcome.state.failedToLoad.empty()) {
    StockModules(kernel()).requireReplaceable(outcome.state.failedToLoad);
  }
  const Diagnosis diagnosis = diagnose(outcome, machine);
  Boot result{machine.logDisk, machine.console, diagnosis.problems, {}, diagnosis.crashes};
  if (outcome.state.workloadStopped && !outcome.state.workloadBlockedIn) {
    // Stopping a shipped workload leaves a gap.
    (workload_.isShipped() ? result.problems : result.notes)
        .push_back(fmt::format("the workload was still running after {} s, and was stopped",
                               workload_.limit(profile())));
  }
  if (!std::exchange(hasNotedSubject_, true)) {
    std::ranges::copy(notesOnSubject(), std::back_inserter(result.notes));
  }
  if (isQuiet) {
    return result;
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

Boot Runner::boot(const std::string& confirmationPlan) {
  const TemporaryDirectory scratch;
  Machine machine = makeMachine(scratch.path(), confirmationPlan.empty() ? "" : "confirm-");
  GuestOutcome outcome = supervise(machine, confirmationPlan);
  for (int retries = 0; needsAnotherStart(outcome, machine, retries);) {
    outcome = supervise(machine, confirmationPlan);
  }
  return conclude(outcome, machine, false);
}

} // namespace lockgap
