#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace lockgap {

/// An archive in the "newc" format that the kernel unpacks as its first root file system.
/// Parent folders are added as needed, and a later entry replaces an earlier one of its name.
class CpioArchive {
public:
  void addDirectory(const std::filesystem::path& path);
  void addFile(const std::filesystem::path& path, std::string contents, bool executable = false);
  void addLink(const std::filesystem::path& path, const std::filesystem::path& target);

  [[nodiscard]] bool has(const std::filesystem::path& path) const;
  [[nodiscard]] std::string bytes() const;

private:
  struct Entry {
    unsigned mode;
    std::string contents;
  };

  void add(const std::filesystem::path& path, Entry entry);

  /// Sorted, which puts every folder before what it holds.
  std::map<std::filesystem::path, Entry> entries_;
};

} // namespace lockgap
