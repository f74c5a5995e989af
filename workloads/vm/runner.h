#pragma once

#include "analyzer/support/descriptor.h"
#include "workloads/vm/driver_build.h"
#include "workloads/vm/guest_image.h"
#include "workloads/vm/supervisor.h"

namespace lockgap {

struct RunOptions {
  /// A profile's name, a .toml file or a module's directory.
  std::string target;
  /// Lends its devices and workload to a directory.
  std::string profile;
  std::string kernel = "6.1";
  std::optional<int> duration;
  std::filesystem::path workload;
  int cpus = 2;
  BuildOptions build;
  /// For the main module and for lockgap.ko, each as name=value.
  std::vector<std::string> moduleParameters;
  std::vector<std::string> runtimeParameters;
  std::vector<std::string> qemuArguments;
  /// Where the log, the console and the modules are kept. By default a new folder in the cache.
  std::filesystem::path output;
};

/// What one boot left behind.
struct Recording {
  /// Empty for a plain run.
  std::filesystem::path log;
  std::filesystem::path console;
  /// Why the log may not tell the whole story.
  std::vector<std::string> problems;
  /// Worth knowing, but no gap in the log.
  std::vector<std::string> notes;
  std::vector<Crash> crashes;
};

/// Builds a driver once, and runs it in a virtual machine as often as asked.
class Runner {
public:
  explicit Runner(RunOptions options);

  /// Boots, loads, runs the workload and unloads. A confirmation plan is handed to the runtime
  /// before the driver loads. A guest that does not get as far as the driver is an Error.
  Recording record(const std::string& confirmationPlan = "");

private:
  [[nodiscard]] int duration() const;
  [[nodiscard]] bool usesShippedWorkload() const;
  [[nodiscard]] int workloadLimit() const;
  [[nodiscard]] std::string runtimeParameters(bool kvm) const;
  void addWorkload(GuestImage& image) const;
  /// Returns the name of the last module.
  std::string addModules(GuestImage& image, bool kvm) const;
  [[nodiscard]] GuestOutcome boot(const Machine& machine, const std::string& plan) const;

  RunOptions options_;
  Target target_;
  std::string workload_;
  Kernel kernel_;
  std::filesystem::path bootImage_;
  DriverBuild build_;
  std::filesystem::path directory_;
  Descriptor hold_;
};

} // namespace lockgap
