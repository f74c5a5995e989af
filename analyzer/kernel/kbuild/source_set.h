#pragma once

#include "analyzer/kernel/kernel.h"
#include "analyzer/kernel/targets/profile.h"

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
  /// Of all files together.
  std::uintmax_t bytes = 0;
};

/// An out-of-tree module's directory, without what earlier builds left there.
SourceSet directorySources(const std::filesystem::path& directory, const Kernel& kernel,
                           bool hasOwnBuild = false);

struct InTreeRequest {
  /// Files, folders or patterns of the kernel tree.
  std::vector<std::string> sources;
  std::vector<std::string> modules;
  /// Settings such as CONFIG_X=m, on top of the kernel's configuration.
  std::vector<std::string> kconfig;
  std::vector<SourceEdit> edits;
};

/// Part of a kernel tree, set up so that its own Makefiles build just the requested modules.
SourceSet inTreeSources(const std::filesystem::path& tree, const InTreeRequest& request);

/// Whether the Makefile of `folder` links this module's object into the kernel itself. That is all
/// there is to go by for a driver that cannot be a module, which modules.builtin leaves out.
bool linksIntoKernel(const std::filesystem::path& folder, const std::string& module,
                     const Kernel& kernel);

} // namespace lockgap
