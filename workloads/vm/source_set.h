#pragma once

#include "workloads/vm/kernel.h"

#include <vector>

namespace lockgap {

/// Everything that one Kbuild run reads besides the kernel's headers. Kbuild writes beside its
/// sources, so it only ever sees a copy.
struct SourceSet {
  /// Where the sources last, for reports to quote.
  std::filesystem::path root;
  /// Contents by name relative to the root. A name may begin with "../".
  std::map<std::filesystem::path, std::string> files;
  std::vector<std::string> makeVariables;
  /// Kbuild cannot be pointed at the root: a dkms.conf or a Makefile has to call it.
  bool hasOwnBuild = false;
};

/// An out-of-tree module's directory, without what earlier builds left there.
SourceSet directorySources(const std::filesystem::path& directory, const Kernel& kernel);

struct InTreeRequest {
  /// Files, folders or patterns of the kernel tree.
  std::vector<std::string> sources;
  std::vector<std::string> modules;
  /// Settings such as CONFIG_X=m, on top of the kernel's configuration.
  std::vector<std::string> kconfig;
};

/// Part of a kernel tree, set up so that its own Makefiles build just the requested modules.
SourceSet inTreeSources(const std::filesystem::path& tree, const InTreeRequest& request);

/// Patterns for InTreeRequest::sources that cover the modules built in this folder.
std::vector<std::string> folderPatterns(const std::filesystem::path& tree,
                                        const std::filesystem::path& folder);

} // namespace lockgap
