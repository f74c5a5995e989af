#pragma once

#include "analyzer/base/support/architecture.h"
#include "analyzer/base/support/process.h"

namespace lockgap {

struct DebianPackage {
  std::string name;
  std::string version;
  /// Names only, and the first of each set of alternatives.
  std::vector<std::string> dependencies = {};
};

/// The first record in the output of `apt-cache show`.
std::optional<DebianPackage> parsePackageRecord(const std::string& text);

/// Such as bookworm. Empty if this machine does not run Debian.
std::string hostRelease();

/// One release of Debian for one architecture, with its security updates and backports. apt works
/// on lists of our own in the cache, so it needs no root and changes nothing on this machine. It
/// takes only what Debian's keys have signed.
class Archive {
public:
  /// Brings the lists up to date. `release` is a code name, or a suite such as stable.
  Archive(std::string release, const Architecture& architecture);

  [[nodiscard]] const std::string& release() const { return release_; }
  [[nodiscard]] std::vector<std::string> namesBeginning(const std::string& prefix) const;
  /// `request` is NAME or NAME=VERSION.
  [[nodiscard]] std::optional<DebianPackage> find(const std::string& request) const;
  [[nodiscard]] DebianPackage require(const std::string& request) const;

  /// `root` stands for / in the packages' paths, and has a merged /usr. None of their scripts runs.
  void unpack(const std::vector<DebianPackage>& packages, const std::filesystem::path& root) const;
  void unpackWithDependencies(const std::vector<std::string>& names,
                              const std::filesystem::path& root) const;

private:
  /// False if some of the lists could not be had.
  [[nodiscard]] bool update(const std::string& sources) const;
  [[nodiscard]] Command apt(std::vector<std::string> words) const;
  void download(std::vector<std::string> words, const std::string& what,
                const std::filesystem::path& root) const;

  std::string release_;
  std::string architecture_;
  std::filesystem::path folder_;
};

} // namespace lockgap
