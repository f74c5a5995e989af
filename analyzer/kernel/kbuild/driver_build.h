#pragma once

#include "analyzer/kernel/choice.h"
#include "analyzer/kernel/modules/module_file.h"
#include "analyzer/kernel/targets/target.h"

namespace lockgap {

struct BuildOptions {
  /// Modules of the kernel tree to instrument beside the driver.
  std::vector<std::string> alsoInstrument;
  /// The same compiler without the pass or the runtime: the baseline of a benchmark.
  bool plain = false;
  /// With fault points and, unless it is plain, with what guides `fuzz`.
  bool forFuzzing = false;
  /// Where the caller will keep the .ko files, if not in the cache.
  std::filesystem::path moduleDirectory;
  /// The user's folder of rules, if any. Absolute.
  std::filesystem::path knowledge;
};

struct DriverBuild {
  /// lockgap.ko. Empty for a plain build.
  std::filesystem::path runtime;
  /// lockgap-fuzz.ko, if the build is for that.
  std::filesystem::path fuzzRuntime;
  /// The main module is the last.
  std::vector<std::filesystem::path> modules;
  /// The names of those to load. The others are loaded only if these depend on them.
  std::vector<std::string> wanted;
  /// What the compiler, objtool and modpost printed.
  std::string warnings;
  /// Edited files of the user's tree that neither these modules nor the kernel were built from.
  std::vector<std::string> ignoredEdits;

  [[nodiscard]] std::string describeIgnoredEdits() const;
  /// Copies the .ko files and build.log there.
  void copyTo(const std::filesystem::path& directory) const;
};

/// The kernel for that target. Fails if lockgap would not see its locks.
Kernel findKernelFor(const KernelChoice& choice, const Target& target, const BuildOptions& options);

DriverBuild buildDriver(const Kernel& kernel, const Target& target, const BuildOptions& options);

} // namespace lockgap
