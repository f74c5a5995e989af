#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lockgap {

/// A change to a line of the driver's source, in the copy that is compiled.
struct SourceEdit {
  std::string file;
  std::string find;
  std::string replace;

  bool operator==(const SourceEdit&) const = default;
};

/// How to build and exercise one driver. docs/profiles.md describes each key.
struct Profile {
  std::string name;
  std::string description;
  std::vector<std::string> sources;
  std::vector<std::string> modules;
  std::vector<std::string> kconfig;
  std::string parameters;
  std::vector<std::string> stockModules;
  std::vector<std::string> packages;
  std::vector<std::string> programs;
  std::vector<std::string> files;
  std::vector<std::string> qemu;
  std::vector<std::string> kernelArguments;
  std::filesystem::path workload;
  std::vector<std::string> setup;
  std::vector<std::string> avoid;
  /// The names of attribute files that any.sh neither reads nor writes.
  std::vector<std::string> skipFiles;
  std::optional<int> duration;
  std::vector<SourceEdit> edits;

  bool operator==(const Profile&) const = default;
};

[[nodiscard]] bool isShippedWorkload(const std::filesystem::path& script);

constexpr int longestDuration = 7 * 24 * 3600;

/// `file` gives the profile its name, and is where a relative workload is looked for.
Profile parseProfile(const std::string& text, const std::filesystem::path& file);

/// The profiles that come with lockgap, sorted.
std::vector<std::string> profileNames();

/// The profile that comes with lockgap under this name, or the .toml file at this path.
std::optional<Profile> findProfile(const std::string& nameOrPath);

} // namespace lockgap
