#pragma once

#include "analyzer/base/support/size_limits.h"

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lockgap {

/// A file past the limit is refused unread, and a pipe or a device as soon as it gets there.
std::string readFile(const std::filesystem::path& path, const SizeLimit& limit = limits::anyFile);

/// For quoting: empty if it is no regular file that can be read, or is past the limit for source.
std::string readSourceIfAny(const std::filesystem::path& path);

/// Fails if `bytes`, the size of what `name` says, are past the limit.
void checkSize(const std::string& name, std::uintmax_t bytes, const SizeLimit& limit);

/// Creates the missing parent folders too.
void writeFile(const std::filesystem::path& path, std::string_view contents);

/// Like writeFile, but a reader finds the old contents or all of the new. A link stays a link, and
/// the permissions are kept.
void replaceFile(const std::filesystem::path& path, std::string_view contents);

/// Replaces a file by what `change` makes of its contents, which are empty if it is new. Commands
/// that update one file take turns, so that none undoes another's change.
void updateFile(const std::filesystem::path& path, const SizeLimit& limit,
                const std::function<std::string(const std::string&)>& change);

/// Whether overwriting it would lose anything.
bool holdsData(const std::filesystem::path& path);

/// Fails if the file holds anything but a `kind` of lockgap's, which begins with `signature`.
void checkReplaceable(const std::filesystem::path& path, std::string_view signature,
                      const std::string& kind);

/// A writable copy that replaces `to`. Creates the missing parent folders too.
void copyFile(const std::filesystem::path& from, const std::filesystem::path& to);

/// The file itself, or every file below the folder, sorted.
std::vector<std::filesystem::path> filesUnder(const std::filesystem::path& path);

/// What matches a shell pattern below `root`. Only `pattern` may hold wildcards.
std::vector<std::filesystem::path> matchingPaths(const std::filesystem::path& root,
                                                 const std::string& pattern);

/// What a sparse file holds before its first hole.
std::string readUpToHole(const std::filesystem::path& path);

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
