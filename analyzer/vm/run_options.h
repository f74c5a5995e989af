#pragma once

#include "analyzer/kernel/kbuild/driver_build.h"

namespace lockgap {

/// What the user wants the guest to have, whatever the driver.
struct GuestOptions {
  int cpus = 2;
  std::optional<int> memoryMegabytes;
  std::optional<int> scratchMegabytes;
  std::vector<std::string> kernelArguments;
  /// Folders of this machine that it can read.
  std::vector<std::filesystem::path> shares;
  /// Debian packages that it gets whole.
  std::vector<std::string> packages;
  std::vector<std::string> qemuArguments;
};

struct RunOptions {
  /// A profile's name, a .toml file, a module's directory or a module's name.
  std::string target;
  /// Lends its devices and workload to a directory.
  std::string profile;
  KernelChoice kernel;
  std::optional<int> duration;
  std::filesystem::path workload;
  GuestOptions guest;
  BuildOptions build;
  /// For the main module and for lockgap.ko, each as name=value.
  std::vector<std::string> moduleParameters;
  std::vector<std::string> runtimeParameters;
  /// Leaves the runtime's other parameters as they are on real hardware.
  bool runtimeDefaults = false;
  /// Where the log, the console and the modules are kept. By default a new folder in the cache.
  std::filesystem::path output;
  /// Where to save the profile that is run.
  std::filesystem::path newProfile;
};

} // namespace lockgap
