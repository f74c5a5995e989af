#pragma once

#include "analyzer/vm/cpio.h"
#include "analyzer/vm/qemu.h"
#include "analyzer/vm/user_space.h"

#include <set>

namespace lockgap {

/// The guest's root file system: busybox, lockgap's guest files, and what the workload needs. That
/// comes from Debian's packages, or else from this machine if the guest has its architecture.
class GuestImage {
public:
  explicit GuestImage(const UserSpace& userSpace);

  /// By name or path. It is skipped if the name ends in "?" and it is not to be had.
  void addProgram(std::string name);
  /// Files, folders or patterns, at the same paths in the guest.
  void addFiles(const std::string& pattern);
  void addFile(const std::filesystem::path& path, std::string contents, bool executable = false);
  /// For a share that stands for /: what it has and the image lacks becomes a link into it.
  void linkToShare(const Share& root) { linkedRoot_ = root; }

  /// Adds busybox and the shared libraries of all programs, and writes the initramfs.
  void write(const std::filesystem::path& file);

private:
  enum class Origin : std::uint8_t { Packages, Host };
  struct Source {
    std::filesystem::path file;
    Origin origin;
  };

  [[nodiscard]] std::optional<Source> findProgramForGuest(const std::string& name) const;
  void copy(const Source& source, const std::filesystem::path& guestPath);
  void addPackagedLibraries(const std::string& contents, const std::filesystem::path& user);
  void addBusybox();
  void addHostLibraries();
  void addLinks(const Share& root, const std::filesystem::path& folder);

  const UserSpace& userSpace_;
  CpioArchive archive_;
  std::uintmax_t copiedBytes_ = 0;
  std::optional<Share> linkedRoot_;
  std::set<std::string> programs_;
  std::set<std::filesystem::path> applets_;
  std::set<std::filesystem::path> libraries_;
  std::set<std::string> hostElfFiles_;
};

} // namespace lockgap
