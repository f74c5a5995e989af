#include "analyzer/vm/guest_modules.h"

#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"
#include "analyzer/vm/module_disk.h"

#include <algorithm>
#include <fmt/core.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

struct DiskKind {
  std::string model;
  std::vector<std::string> modules;
};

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

std::vector<fs::path> withRuntime(const DriverBuild& build) {
  std::vector<fs::path> files = build.modules;
  files.insert(files.end(), {build.runtime, build.fuzzRuntime});
  std::erase(files, fs::path());
  return files;
}

} // namespace

GuestModules::GuestModules(const Subject& subject, const RunOptions& options)
    : subject_(subject), stock_(subject.kernel), built_(withRuntime(subject.build)),
      order_(stock_, built_) {
  const bool records = !subject.build.runtime.empty();
  takeDisk(records || options.guest.scratchMegabytes.has_value());
  if (!diskModel_.empty() && kernelHas({"squashfs"}) && !needsOurs({"squashfs"})) {
    moduleImage_ = moduleDisk(subject.kernel);
    std::ranges::move(order_.take({"squashfs"}), std::back_inserter(lists_["disk-modules"]));
  }
  if (records) {
    takeRuntime(options);
  }
  if (!subject.build.fuzzRuntime.empty()) {
    std::ranges::move(order_.take({"lockgap_fuzz"}), std::back_inserter(lists_["runtime-modules"]));
  }
  takeDrivers(options);
}

std::vector<ModuleFile> GuestModules::builtDrivers() const {
  Modules built = lists_.at("driver-modules");
  std::erase_if(built, [&](const ModuleFile& module) { return !order_.isBuilt(module.name()); });
  return built;
}

bool GuestModules::kernelHas(const std::vector<std::string>& names) const {
  return std::ranges::all_of(names, [&](const std::string& name) {
    return order_.isBuilt(name) || stock_.isLoadable(name) || stock_.isBuiltIn(name);
  });
}

bool GuestModules::needsOurs(const std::vector<std::string>& names) const {
  return std::ranges::any_of(LoadOrder(stock_, built_).take(names), [&](const ModuleFile& module) {
    return order_.isBuilt(module.name());
  });
}

void GuestModules::takeDisk(bool isNeeded) {
  for (const DiskKind& kind :
       {DiskKind{"virtio-blk-pci", {"virtio_pci", "virtio_blk"}}, DiskKind{"nvme", {"nvme"}}}) {
    if (kernelHas(kind.modules) && !needsOurs(kind.modules)) {
      diskModel_ = kind.model;
      lists_["disk-modules"] = order_.take(kind.modules);
      return;
    }
  }
  if (isNeeded) {
    throw Error("lockgap's own disks need virtio_blk or nvme, and each is missing or under test",
                "Instrument only one of the two, on a kernel that has the other.");
  }
}

void GuestModules::takeRuntime(const RunOptions& options) {
  const Modules& runtime = lists_["runtime-modules"] = order_.take({"lockgap"});
  checkParameters(runtime.back(), options.runtimeParameters);
  // Nobody waits for this guest, so a stall may outlast a pause of the workload's.
  const std::string thorough = "observe=1 stall_percent=40 linger_us=80000 backoff_ms=320 ";
  parameters_["lockgap"] = "log=/dev/lockgap-log " + (options.runtimeDefaults ? "" : thorough) +
                           // A search comes by many more call paths than a workload does.
                           (options.build.forFuzzing ? "memory_mb=96 " : "") +
                           join(options.runtimeParameters, " ");
}

void GuestModules::takeDrivers(const RunOptions& options) {
  const Profile& profile = subject_.target.profile;
  std::vector<std::string> wanted = profile.stockModules;
  std::ranges::copy(subject_.build.wanted, std::back_inserter(wanted));
  const Modules& drivers = lists_["driver-modules"] = order_.take(wanted);
  const ModuleFile main =
      profile.modules.empty() ? drivers.back() : ModuleFile(subject_.build.modules.back());
  mainModule_ = main.name();
  parameters_[mainModule_] = profile.parameters;
  for (const std::string& setting : options.moduleParameters) {
    // As on the kernel's command line, `module.name=value` says whose it is.
    const size_t dot = setting.substr(0, setting.find('=')).find('.');
    const auto owner =
        std::ranges::find(drivers, canonicalModuleName(setting.substr(0, dot)), &ModuleFile::name);
    const bool namesOwner = dot != std::string::npos && owner != drivers.end();
    const ModuleFile& module = namesOwner ? *owner : main;
    const std::string own = namesOwner ? setting.substr(dot + 1) : setting;
    checkParameters(module, {own});
    parameters_[module.name()] += " " + own;
  }
}

void GuestModules::addTo(GuestImage& image) const {
  const SymbolVersions versions =
      parseSymbolVersions(readSourceIfAny(subject_.kernel.buildTree / "Module.symvers"));
  // A test that reloads the driver with modprobe must get ours, and not the stock one.
  std::string replacements;
  for (const auto& [list, modules] : lists_) {
    std::string lines;
    for (ModuleFile module : modules) {
      const bool isOurs = order_.isBuilt(module.name());
      if (isOurs) {
        module.adoptVersions(versions);
        replacements +=
            fmt::format("install {0} insmod /modules/{0}.ko $CMDLINE_OPTS\n", module.name());
      }
      image.addFile("/modules/" + module.name() + ".ko", module.bytes());
      const auto found = parameters_.find(module.name());
      lines += fmt::format("{} {} {}\n", module.name(), isOurs ? "built" : "stock",
                           found == parameters_.end() ? "" : found->second);
    }
    image.addFile("/etc/lockgap/" + list, lines);
  }
  image.addFile("/etc/modprobe.d/lockgap.conf", replacements);
  image.addProgram("modprobe?");
  image.addProgram("modinfo?");
}

} // namespace lockgap
