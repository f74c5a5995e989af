#pragma once

#include "analyzer/base/support/architecture.h"
#include "analyzer/base/support/descriptor.h"
#include "analyzer/kernel/sources/compile_job.h"

namespace lockgap::sources {

/// A kernel tree that is configured in the cache with every driver on. The tree is only read, and
/// may itself be configured or not.
class ConfiguredTree {
public:
  ConfiguredTree(const std::filesystem::path& tree, const Architecture& architecture);

  /// The files that Kbuild compiles in and below these folders.
  std::vector<CompileJob> list(const std::vector<std::filesystem::path>& folders);

private:
  /// Where the compiler runs. Kbuild's paths are relative to it, so they suit any copy of the tree.
  [[nodiscard]] std::filesystem::path buildDirectory() const;
  /// The folder for readListing().
  std::filesystem::path listingOf(const std::vector<std::filesystem::path>& folders);
  void configure();
  [[nodiscard]] std::string configurationStamp() const;

  std::filesystem::path tree_;
  const Architecture& architecture_;
  std::filesystem::path entry_;
  Descriptor hold_;
};

} // namespace lockgap::sources
