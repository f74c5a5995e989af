#include "analyzer/base/support/files.h"

#include "analyzer/base/support/descriptor.h"
#include "analyzer/base/support/error.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fcntl.h>
#include <fmt/core.h>
#include <fstream>
#include <glob.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr size_t blockSize = size_t{64} * 1024;

Error readError(const fs::path& path) {
  return {"cannot read " + path.string() + ": " + std::strerror(errno),
          "Check the path and its permissions."};
}

Error writeError(const fs::path& path) {
  return {"cannot write " + path.string() + ": " + std::strerror(errno),
          "Check the folder's permissions and the free space on its disk."};
}

/// A device, a pipe, or one of our own descriptors. Renaming a file onto it would miss the reader.
bool isStream(const fs::path& path) {
  const std::string& name = path.native();
  return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") ||
         name.starts_with("/proc/") || (fs::exists(path) && !fs::is_regular_file(path));
}

fs::path temporaryRoot() {
  std::error_code error;
  const fs::path preferred = fs::canonical(fs::temp_directory_path(error), error);
  return !error && isPlainPath(preferred) ? preferred : "/tmp";
}

} // namespace

void checkSize(const std::string& name, std::uintmax_t bytes, const SizeLimit& limit) {
  if (bytes > limit.bytes()) {
    throw Error(fmt::format("{} has {} MB, and the limit for {} is {} MB", name,
                            ((bytes - 1) >> 20U) + 1, limit.kind, limit.megabytes),
                limit.nextStep);
  }
}

std::string readFile(const fs::path& path, const SizeLimit& limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status = {};
  if (!file.valid() || fstat(file.get(), &status) != 0) {
    throw readError(path);
  }
  checkSize(path, status.st_size, limit);
  std::string contents;
  contents.reserve(status.st_size);
  std::array<char, blockSize> block;
  while (const ssize_t count = read(file.get(), block.data(), block.size())) {
    if (count < 0) {
      throw readError(path);
    }
    if (contents.size() + count > limit.bytes()) {
      throw Error(fmt::format("{} goes on past {} MB, which is the limit for {}", path.string(),
                              limit.megabytes, limit.kind),
                  limit.nextStep);
    }
    contents.append(block.data(), static_cast<size_t>(count));
  }
  return contents;
}

std::string readSourceIfAny(const fs::path& path) {
  try {
    std::error_code absent;
    return fs::is_regular_file(path, absent) ? readFile(path, limits::source) : "";
  } catch (const Error&) {
    return {};
  }
}

void writeFile(const fs::path& path, std::string_view contents) {
  std::error_code reportedByOpen;
  fs::create_directories(path.parent_path(), reportedByOpen);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.valid()) {
    throw writeError(path);
  }
  while (!contents.empty()) {
    const ssize_t count = write(file.get(), contents.data(), contents.size());
    if (count < 0) {
      throw writeError(path);
    }
    contents.remove_prefix(static_cast<size_t>(count));
  }
}

void replaceFile(const fs::path& path, std::string_view contents) {
  if (isStream(path)) {
    writeFile(path, contents);
    return;
  }
  if (fs::is_symlink(path)) {
    replaceFile(path.parent_path() / fs::read_symlink(path), contents);
    return;
  }
  const fs::path partial = path.string() + "." + std::to_string(gettid()) + ".partial";
  try {
    writeFile(partial, contents);
  } catch (const Error&) {
    const int cause = errno;
    unlink(partial.c_str());
    errno = cause;
    throw writeError(path);
  }
  if (const fs::file_status old = fs::status(path); fs::exists(old)) {
    fs::permissions(partial, old.permissions());
  }
  fs::rename(partial, path);
}

void updateFile(const fs::path& path, const SizeLimit& limit,
                const std::function<std::string(const std::string&)>& change) {
  if (isStream(path)) {
    writeFile(path, change(""));
    return;
  }
  while (true) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!file.valid()) {
      throw writeError(path);
    }
    flock(file.get(), LOCK_EX);
    // Whoever had the lock before may have put another file in this one's place.
    struct stat locked = {};
    struct stat current = {};
    if (fstat(file.get(), &locked) == 0 && stat(path.c_str(), &current) == 0 &&
        locked.st_ino == current.st_ino) {
      replaceFile(path, change(readFile(path, limit)));
      return;
    }
  }
}

bool holdsData(const fs::path& path) {
  return fs::exists(path) && !isStream(path) && fs::file_size(path) != 0;
}

void checkReplaceable(const fs::path& path, std::string_view signature, const std::string& kind) {
  if (!holdsData(path)) {
    return;
  }
  std::string start(signature.size() + byteOrderMark.size(), '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  if (!withUnixLineEnds(start).starts_with(signature)) {
    throw Error(path.string() + " is not " + kind + ", and would be overwritten",
                "Name another file, or delete this one first.");
  }
}

void copyFile(const fs::path& from, const fs::path& to) {
  writeFile(to, readFile(from));
  fs::permissions(to, fs::status(from).permissions() & fs::perms::owner_exec,
                  fs::perm_options::add);
}

std::vector<fs::path> filesUnder(const fs::path& path) {
  if (fs::is_regular_file(path)) {
    return {path};
  }
  std::vector<fs::path> files;
  if (fs::is_directory(path)) {
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
      if (std::error_code dangling; entry.is_regular_file(dangling)) {
        files.push_back(entry.path());
      }
    }
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> matchingPaths(const fs::path& root, const std::string& pattern) {
  std::string escapedRoot;
  for (const char c : root.string()) {
    if (std::strchr("*?[]\\", c) != nullptr) {
      escapedRoot += '\\';
    }
    escapedRoot += c;
  }
  glob_t found{};
  std::vector<fs::path> paths;
  if (glob((fs::path(escapedRoot) / pattern).c_str(), 0, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  return paths;
}

std::string readUpToHole(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes(std::max<off_t>(0, lseek(file.get(), 0, SEEK_HOLE)), '\0');
  if (pread(file.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    throw readError(path);
  }
  return bytes;
}

void trimTrailingZeros(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file.valid()) {
    throw writeError(path);
  }
  off_t end = 0;
  for (off_t data = lseek(file.get(), 0, SEEK_DATA); data >= 0;
       data = lseek(file.get(), end, SEEK_DATA)) {
    end = lseek(file.get(), data, SEEK_HOLE);
  }
  std::array<char, blockSize> block;
  while (end > 0) {
    const off_t begin = std::max<off_t>(0, end - static_cast<off_t>(block.size()));
    const auto size = static_cast<size_t>(end - begin);
    if (pread(file.get(), block.data(), size, begin) != end - begin) {
      throw readError(path);
    }
    const size_t last = std::string_view(block.data(), size).find_last_not_of('\0');
    if (last != std::string_view::npos) {
      end = begin + static_cast<off_t>(last) + 1;
      break;
    }
    end = begin;
  }
  if (ftruncate(file.get(), end) != 0) {
    throw writeError(path);
  }
}

fs::path createUniqueDirectory(const fs::path& prefix) {
  std::error_code reportedByMkdtemp;
  fs::create_directories(prefix.parent_path(), reportedByMkdtemp);
  std::string name = prefix.string() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw writeError(prefix.parent_path());
  }
  return name;
}

bool isPlainPath(const fs::path& path) {
  return std::ranges::all_of(path.native(), [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("/._-+", c) != nullptr;
  });
}

TemporaryDirectory::TemporaryDirectory()
    : path_(createUniqueDirectory(temporaryRoot() / "lockgap-")) {}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

} // namespace lockgap
