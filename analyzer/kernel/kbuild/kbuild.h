#pragma once

#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/process.h"
#include "analyzer/kernel/kbuild/source_set.h"
#include "analyzer/kernel/kbuild/toolchain.h"

namespace lockgap {

struct KbuildJob {
  /// For messages, such as "e100".
  std::string title;
  SourceSet sources;
  bool instrumented = true;
  /// Earlier results whose exported symbols these modules may use.
  std::vector<std::filesystem::path> linksTo = {};
  /// Where the caller will keep the .ko files, if not in the cache. Logs record it.
  std::filesystem::path moduleDirectory = {};
  /// The user's folder of rules, if any. Absolute.
  std::filesystem::path knowledge = {};
  bool forFuzzing = false;
};

/// Builds with the kernel's own Kbuild and lockgap's compiler, unless the cache has the result:
/// a folder with the .ko files, their Module.symvers, and warnings.txt.
std::filesystem::path runKbuild(const Kernel& kernel, const KbuildJob& job);

struct KbuildRun {
  /// The copy of the sources.
  std::filesystem::path stage;
  int status = 0;
  std::string output;
};

/// Runs Kbuild on a copy of the sources in `scratch`, with more arguments for make.
KbuildRun runKbuildIn(const std::filesystem::path& scratch, const Kernel& kernel,
                      const KbuildJob& job, const std::vector<std::string>& arguments);

/// What the plugins read of the user's folder of rules. Nothing if that is empty.
void addUsersKnowledge(Fingerprint& print, const std::filesystem::path& folder);

/// The .ko files in a result of runKbuild, in the order that their Makefiles list them.
std::vector<std::filesystem::path> builtModules(const std::filesystem::path& result);

} // namespace lockgap
