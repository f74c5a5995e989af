#pragma once

#include "analyzer/base/support/architecture.h"
#include "analyzer/base/support/descriptor.h"

#include <filesystem>
#include <optional>

namespace lockgap {

/// The programs and libraries that a guest can have: Debian's packages, unpacked in the cache.
/// For this machine's architecture they are of its own release, so that its programs run beside
/// them. If it has none, or they cannot be fetched, there are no packages.
class UserSpace {
public:
  /// Has `packages` besides those of guest-packages.txt.
  UserSpace(const Architecture& architecture, const std::vector<std::string>& packages);

  /// Returns the folder that they are unpacked in, with all that they depend on.
  std::filesystem::path add(const std::vector<std::string>& packages);
  /// If they cannot be had, the guest makes do with this machine's programs.
  void addIfAvailable(const std::vector<std::string>& packages);

  [[nodiscard]] const Architecture& architecture() const { return architecture_; }
  /// Folders that each stand for /.
  [[nodiscard]] const std::vector<std::filesystem::path>& roots() const { return roots_; }
  /// The folder with the programs exercise-*.
  [[nodiscard]] const std::filesystem::path& exercisers() const { return exercisers_; }

  /// Where the packages have the first of these absolute paths that they have.
  [[nodiscard]] std::optional<std::filesystem::path>
  find(const std::vector<std::filesystem::path>& paths) const;

private:
  const Architecture& architecture_;
  /// Of Debian. Empty if there are no packages.
  std::string release_;
  std::vector<std::filesystem::path> roots_;
  std::vector<Descriptor> holds_;
  std::filesystem::path exercisers_;
};

} // namespace lockgap
