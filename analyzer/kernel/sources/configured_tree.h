#pragma once

#include "analyzer/base/support/descriptor.h"

#include <filesystem>
#include <vector>

namespace lockgap::sources {

/// A kernel tree that is configured in the cache with every driver on. The tree is only read, and
/// may itself be configured or not.
class ConfiguredTree {
public:
  explicit ConfiguredTree(const std::filesystem::path& tree);

  /// Where the compiler runs. Kbuild's paths are relative to it, so they suit any copy of the tree.
  [[nodiscard]] std::filesystem::path buildDirectory() const;
  /// The folder for readListing(), with the files that Kbuild compiles in and below these folders.
  std::filesystem::path list(const std::vector<std::filesystem::path>& folders);

private:
  void configure();
  [[nodiscard]] std::string configurationStamp() const;

  std::filesystem::path tree_;
  std::filesystem::path entry_;
  Descriptor hold_;
};

} // namespace lockgap::sources
