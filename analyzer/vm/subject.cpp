#include "analyzer/vm/subject.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/kernel/targets/bare_module.h"
#include "analyzer/vm/devices/equipment.h"
#include "analyzer/vm/qemu.h"

#include <algorithm>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

/// Two thirds are steady. The rest is about what one round of disturbances takes.
constexpr int bareModuleDuration = 18;

/// A kernel that lacks one of these would only stay silent until the supervisor gives up.
Kernel findGuestKernel(const RunOptions& options, const Target& target) {
  Kernel kernel = findKernelFor(options.kernel, target, options.build);
  std::vector<std::string> needed = {
      "CONFIG_MODULE_UNLOAD", "CONFIG_BLK_DEV_INITRD", "CONFIG_BINFMT_ELF", "CONFIG_BINFMT_SCRIPT",
      "CONFIG_DEVTMPFS",      "CONFIG_PROC_FS",        "CONFIG_SYSFS"};
  std::ranges::copy(kernel.architecture().guestOptions, std::back_inserter(needed));
  requireOptions(kernel, "the guest", needed);
  if (options.build.forFuzzing)
    requireOptions(kernel, "fuzzing", {"CONFIG_DEBUG_FS", "CONFIG_PCI"});
  if (!options.build.plain) {
    requireOptions(kernel, "a run without --plain",
                   {"CONFIG_DEBUG_FS", "CONFIG_VIRTIO_PCI", "CONFIG_VIRTIO_BLK"});
  }
  return kernel;
}

Catalog catalogFor(const Architecture& architecture) {
  Catalog catalog = readCatalog(resourceDirectory());
  catalog.keepOffered(qemuModels(architecture), architecture.name);
  return catalog;
}

/// Builds a module that is given by its name alone.
class BareModule {
public:
  BareModule(Target target, const RunOptions& options)
      : options_(options), reference_(referenceKernel(options.kernel)), target_(std::move(target)) {
    findSources(target_, reference_, options.kernel.isSmall);
    catalog_ = catalogFor(reference_.architecture());
    target_.profile.workload = anyWorkload();
    target_.profile.duration = bareModuleDuration;
  }

  Subject prepare() && {
    applyException();
    const ModuleIndex index(reference_);
    const bool isStock = index.has(target_.name);
    if (isStock)
      findDevice(index.aliasesOf(target_.name), index);
    Kernel kernel = findGuestKernel(options_, target_);
    DriverBuild build = buildDriver(kernel, target_, options_.build);
    if (!isStock)
      findDevice(ModuleFile(build.modules.back()).aliases(), ModuleIndex(kernel));
    std::ranges::copy(exception_.additions.setup, std::back_inserter(target_.profile.setup));
    return {std::move(target_), std::move(kernel), std::move(build)};
  }

private:
  void applyException() {
    const auto found = catalog_.exceptions.find(canonicalModuleName(target_.name));
    if (found == catalog_.exceptions.end())
      return;
    exception_ = found->second;
    progress(target_.name + " is an exception. " + exception_.reason);
    Profile& profile = target_.profile;
    profile.description = exception_.reason;
    profile.parameters = exception_.additions.parameters;
    profile.kernelArguments = exception_.additions.kernelArguments;
    profile.avoid = exception_.additions.avoid;
    profile.skipFiles = exception_.additions.skipFiles;
    profile.edits = exception_.additions.edits;
  }

  void findDevice(std::vector<std::string> aliases, const ModuleIndex& index) {
    const DriverAliases driver{canonicalModuleName(target_.name), std::move(aliases)};
    const bool found = exception_.device.empty()
                           ? equip(target_.profile, driver, catalog_, index)
                           : equipWith(target_.profile, driver, exception_.device, catalog_, index);
    if (found || !options_.guest.qemuArguments.empty())
      return;
    const KernelChoice& choice = options_.kernel;
    const std::string source =
        !choice.source.empty()
            ? "--source " + shellQuote(choice.source)
            : "--kernel " + shellQuote(choice.name.empty() ? defaultKernel : choice.name);
    throw Error("a virtual machine has no device for " + target_.name,
                "Read its source instead: `lockgap scan " + source + " " +
                    target_.sourceFolder.string() +
                    "`. Or run it on real hardware with `lockgap build " + target_.name +
                    "`, or give it a device with --qemu-arg.");
  }

  const RunOptions& options_;
  Kernel reference_;
  Target target_;
  Catalog catalog_;
  ModuleException exception_;
};

/// Gives a directory's modules what QEMU has for them. They may well need nothing.
void equipDirectory(Subject& subject) {
  Profile& profile = subject.target.profile;
  DriverAliases driver;
  for (const fs::path& file : subject.build.modules) {
    std::ranges::copy(ModuleFile(file).aliases(), std::back_inserter(driver.aliases));
    profile.modules.push_back(file.stem());
  }
  if (!driver.aliases.empty() && !equip(profile, driver, catalogFor(subject.kernel.architecture()),
                                        ModuleIndex(subject.kernel)))
    progress("QEMU has none of the devices that " + subject.target.name + " names");
  profile.modules.clear();
}

} // namespace

fs::path anyWorkload() {
  return resourceDirectory() / "guest/any.sh";
}

Subject prepareSubject(Target target, const RunOptions& options) {
  if (target.isBareModule)
    return BareModule(std::move(target), options).prepare();
  Subject subject{std::move(target), {}, {}};
  subject.kernel = findGuestKernel(options, subject.target);
  subject.build = buildDriver(subject.kernel, subject.target, options.build);
  if (subject.target.profile.name.empty() && options.guest.qemuArguments.empty())
    equipDirectory(subject);
  return subject;
}

} // namespace lockgap
