#include "analyzer/base/support/cache.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/progress.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <sys/file.h>
#include <vector>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr const char* chooseAnotherCache = "Set XDG_CACHE_HOME to a folder that you can write to.";

fs::path cacheHome() {
  if (const char* home = std::getenv("XDG_CACHE_HOME"); home != nullptr && *home != '\0') {
    return fs::absolute(home);
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0') {
    return fs::absolute(home) / ".cache";
  }
  throw Error("neither XDG_CACHE_HOME nor HOME is set", chooseAnotherCache);
}

Descriptor openDirectory(const fs::path& directory) {
  return Descriptor(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

} // namespace

fs::path cacheDirectory() {
  const fs::path directory = cacheHome() / "lockgap";
  std::error_code error;
  fs::create_directories(directory, error);
  if (error || access(directory.c_str(), W_OK) != 0) {
    throw Error("cannot use the cache " + directory.string() + ": " +
                    (error ? error.message() : std::strerror(errno)),
                chooseAnotherCache);
  }
  return fs::canonical(directory);
}

Descriptor lockFile(const fs::path& path) {
  fs::create_directories(path.parent_path());
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  for (bool announced = false; flock(file.get(), LOCK_EX | LOCK_NB) != 0; announced = true) {
    if (errno != EWOULDBLOCK) {
      throw Error("cannot lock " + path.string(), chooseAnotherCache);
    }
    if (!announced) {
      progress("waiting for another lockgap command that is preparing the same files");
    }
    interruptibleSleep(std::chrono::milliseconds(100));
  }
  return file;
}

fs::path cacheEntry(const fs::path& name, const std::function<void(const fs::path&)>& fill) {
  fs::path entry = cacheDirectory() / name;
  std::error_code absent;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), absent);
  if (fs::exists(entry)) {
    return entry;
  }

  const Descriptor lock = lockFile(entry.string() + ".lock");
  if (fs::exists(entry)) {
    return entry;
  }
  const fs::path partial = entry.string() + ".partial";
  fs::remove_all(partial);
  fs::create_directories(partial);
  try {
    const Descriptor hold = holdDirectory(partial);
    fill(partial);
  } catch (...) {
    fs::remove_all(partial, absent);
    throw;
  }
  fs::rename(partial, entry);
  // Whoever still waits on the lock, or makes a new one, now finds the entry.
  fs::remove(entry.string() + ".lock");
  return entry;
}

Descriptor holdDirectory(const fs::path& directory) {
  Descriptor held = openDirectory(directory);
  flock(held.get(), LOCK_SH);
  return held;
}

void pruneToSize(const fs::path& folder, std::uintmax_t bytes) {
  std::error_code gone;
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> files;
  for (const auto& entry : fs::directory_iterator(folder, gone)) {
    if (const std::uintmax_t size = entry.file_size(gone); !gone) {
      files.emplace_back(entry.last_write_time(gone), size, entry.path());
    }
  }
  std::ranges::sort(files, std::greater{});
  std::uintmax_t total = 0;
  for (const auto& [time, size, path] : files) {
    total += size;
    if (total > bytes) {
      fs::remove(path, gone);
    }
  }
}

void pruneOldest(const fs::path& parent, size_t keep) {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> folders;
  for (const auto& entry : fs::directory_iterator(parent, ignored)) {
    if (entry.is_directory(ignored)) {
      folders.emplace_back(entry.last_write_time(ignored), entry.path());
    }
  }
  std::ranges::sort(folders, std::greater{});
  for (size_t i = keep; i < folders.size(); ++i) {
    const Descriptor folder = openDirectory(folders[i].second);
    if (flock(folder.get(), LOCK_EX | LOCK_NB) == 0) {
      fs::remove_all(folders[i].second, ignored);
    }
  }
}

} // namespace lockgap
