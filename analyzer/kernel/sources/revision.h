#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lockgap::sources {

/// How the C files and headers of a git checkout differ from a revision. The checkout is only read.
class Revision {
public:
  /// Fails if `folder` is in no checkout, or that has no such revision.
  Revision(std::filesystem::path folder, const std::string& name);

  /// The files below the folder that differ, with what each held then: nothing if it is new. Git
  /// does not know of untracked files, so it is told those that are in use.
  [[nodiscard]] std::map<std::string, std::optional<std::string>>
  changedFiles(const std::vector<std::string>& inUse,
               const std::function<bool(const std::filesystem::path&)>& matters) const;
  /// The numbers of the lines that a tracked file has gained or changed.
  [[nodiscard]] std::vector<unsigned> changedLines(const std::string& file) const;

private:
  [[nodiscard]] std::string git(std::vector<std::string> arguments) const;

  std::filesystem::path folder_;
  std::string tree_;
};

} // namespace lockgap::sources
