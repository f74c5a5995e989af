#pragma once

#include "analyzer/kernel/kbuild/driver_build.h"

namespace lockgap {

struct ByHandOptions {
  std::string target;
  /// With nothing chosen, the running kernel.
  KernelChoice kernel;
  BuildOptions build;
  /// By default a folder in the cache, named after the target and the kernel.
  std::filesystem::path output;
};

/// Modules that are ready for the user's own insmod.
struct ByHandBuild {
  std::string release;
  std::filesystem::path directory;
  /// Empty for a plain build.
  std::filesystem::path runtime;
  /// In load order.
  std::vector<std::filesystem::path> modules;
  /// Shell commands to run as root, before and after the workload.
  std::vector<std::string> loadSteps;
  std::vector<std::string> unloadSteps;
};

ByHandBuild buildForLoadingByHand(const ByHandOptions& options);

} // namespace lockgap
