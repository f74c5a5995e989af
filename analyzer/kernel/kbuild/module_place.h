#pragma once

#include "analyzer/kernel/kbuild/makefile.h"

#include <filesystem>
#include <functional>

namespace lockgap {

/// Where a kernel tree builds a module.
struct ModulePlace {
  /// Relative to the tree.
  std::filesystem::path folder;
  ObjectLine line;
};

/// The file that Kbuild reads in this folder, or an empty path.
std::filesystem::path kbuildFileIn(const std::filesystem::path& folder);

/// Reads every Makefile of the tree that may build a module.
std::vector<ModulePlace> searchTree(const std::filesystem::path& tree,
                                    const std::function<bool(const ObjectLine&)>& isWanted);

/// Looks in `likelyFolder` and the folders above it first, which is quick.
std::optional<ModulePlace> findPlace(const std::filesystem::path& tree, const std::string& module,
                                     const std::filesystem::path& likelyFolder);

/// The files and folders that the module is built from, as a profile's `sources`.
std::vector<std::string> sourcePatterns(const std::filesystem::path& tree,
                                        const ModulePlace& place);

} // namespace lockgap
