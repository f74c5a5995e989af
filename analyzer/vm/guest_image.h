#pragma once

#include "analyzer/vm/cpio.h"

#include <set>
#include <vector>

namespace lockgap {

/// The guest's root file system: busybox, lockgap's guest files, and what is borrowed from the
/// host.
class GuestImage {
public:
  GuestImage();

  /// A host program by name or path. It is skipped if the name ends in "?" and it is not installed.
  void addProgram(std::string name);
  /// Host files, folders or patterns, at the same paths in the guest.
  void addHostFiles(const std::string& pattern);
  void addFile(const std::filesystem::path& path, std::string contents, bool executable = false);

  /// Adds busybox and the shared libraries of all programs, and writes the initramfs.
  void write(const std::filesystem::path& file);

private:
  void copy(const std::filesystem::path& hostFile, const std::filesystem::path& guestPath);
  void addBusybox();
  void addLibraries();

  CpioArchive archive_;
  std::uintmax_t copiedBytes_ = 0;
  std::set<std::string> programs_;
  std::set<std::string> elfFiles_;
};

} // namespace lockgap
