#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lockgap {

struct DebianPackage {
  std::string name;
  std::string version;
  /// Names only, and the first of each set of alternatives.
  std::vector<std::string> dependencies = {};
};

/// The first record in the output of `apt-cache show`.
std::optional<DebianPackage> parsePackageRecord(const std::string& text);

/// Fetches packages from the machine's own apt sources, without root and without installing them.
class Apt {
public:
  /// `request` is NAME or NAME=VERSION.
  [[nodiscard]] std::optional<DebianPackage> find(const std::string& request) const;
  [[nodiscard]] DebianPackage require(const std::string& request) const;
  void unpack(const std::vector<DebianPackage>& packages, const std::filesystem::path& root) const;

  /// Switches to fresh package lists of our own, for when the system's are empty or stale.
  void usePrivateLists(const std::filesystem::path& directory);

private:
  [[nodiscard]] std::vector<std::string> commandLine(std::vector<std::string> words) const;

  std::vector<std::string> options_;
};

} // namespace lockgap
