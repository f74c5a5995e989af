#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

namespace lockgap::guest {

/// The attributes that a program has written. They are put back when it ends, so that one odd value
/// does not spoil all later programs, and so that a program says all that it needs.
class Settings {
public:
  /// These two are for any task. An item of configfs that the file lies in is made if need be.
  std::string show(const std::filesystem::path& file);
  bool store(const std::filesystem::path& file, const std::string& text);
  void restore();

private:
  void makeItem(const std::filesystem::path& file);

  std::mutex mutex_;
  std::vector<std::pair<std::filesystem::path, std::string>> before_;
  std::vector<std::filesystem::path> items_;
};

} // namespace lockgap::guest
