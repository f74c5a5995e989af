#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lockgap {

std::string readFile(const std::filesystem::path& path);

/// Creates the missing parent folders too.
void writeFile(const std::filesystem::path& path, std::string_view contents);

/// Like writeFile, but a reader finds the old contents or all of the new.
void replaceFile(const std::filesystem::path& path, std::string_view contents);

/// A writable copy that replaces `to`. Creates the missing parent folders too.
void copyFile(const std::filesystem::path& from, const std::filesystem::path& to);

/// The file itself, or every file below the folder, sorted.
std::vector<std::filesystem::path> filesUnder(const std::filesystem::path& path);

/// What matches a shell pattern below `root`. Only `pattern` may hold wildcards.
std::vector<std::filesystem::path> matchingPaths(const std::filesystem::path& root,
                                                 const std::string& pattern);

/// Cuts off the zero bytes at the end of a file, without reading its holes.
void trimTrailingZeros(const std::filesystem::path& path);

/// A new folder whose name is `prefix` and a random ending.
std::filesystem::path createUniqueDirectory(const std::filesystem::path& prefix);

/// Whether make and the shell take this path as one ordinary word.
bool isPlainPath(const std::filesystem::path& path);

/// A folder with a plain path, removed with all it holds by the destructor.
class TemporaryDirectory {
public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

} // namespace lockgap
