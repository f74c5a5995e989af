#pragma once

#include "analyzer/base/support/descriptor.h"
#include "analyzer/engines/trace/boot.h"
#include "analyzer/kernel/kbuild/driver_build.h"
#include "analyzer/vm/guest_image.h"
#include "analyzer/vm/supervisor.h"

namespace lockgap {

struct RunOptions {
  /// A profile's name, a .toml file or a module's directory.
  std::string target;
  /// Lends its devices and workload to a directory.
  std::string profile;
  KernelChoice kernel;
  std::optional<int> duration;
  std::filesystem::path workload;
  int cpus = 2;
  BuildOptions build;
  /// For the main module and for lockgap.ko, each as name=value.
  std::vector<std::string> moduleParameters;
  std::vector<std::string> runtimeParameters;
  /// Leaves the runtime's other parameters as they are on real hardware.
  bool runtimeDefaults = false;
  std::vector<std::string> qemuArguments;
  /// Where the log, the console and the modules are kept. By default a new folder in the cache.
  std::filesystem::path output;
};

/// Builds a driver once, and runs it in a virtual machine as often as asked.
class Runner {
public:
  explicit Runner(RunOptions options);

  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  /// Boots, loads, runs the workload and unloads. A confirmation plan is handed to the runtime
  /// before the driver loads. A guest that does not get as far as the driver is an Error.
  Boot boot(const std::string& confirmationPlan = "");

private:
  [[nodiscard]] int duration() const;
  [[nodiscard]] bool usesShippedWorkload() const;
  [[nodiscard]] int workloadLimit() const;
  [[nodiscard]] std::string runtimeParameters() const;
  void addWorkload(GuestImage& image) const;
  /// Returns the name of the last module.
  std::string addModules(GuestImage& image) const;
  [[nodiscard]] GuestOutcome supervise(const Machine& machine, const std::string& plan) const;
  /// Starts again if the hypervisor or the emulator was at fault, without KVM if need be.
  [[nodiscard]] GuestOutcome superviseWithRetries(Machine& machine, const std::string& plan) const;

  RunOptions options_;
  Target target_;
  std::string workload_;
  Kernel kernel_;
  std::filesystem::path bootImage_;
  UserSpace userSpace_;
  DriverBuild build_;
  std::filesystem::path directory_;
  Descriptor hold_;
};

} // namespace lockgap
