#pragma once

#include "analyzer/base/support/architecture.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace lockgap {

/// A kernel that modules can be built for, and that the VM can boot.
struct Kernel {
  /// What `uname -r` prints.
  std::string release;
  std::filesystem::path image;
  /// The folder for `make -C`.
  std::filesystem::path buildTree;
  /// The folder with the real top Makefile. It has the drivers' sources only in a user's own tree.
  std::filesystem::path sourceTree;
  /// The folder with modules.order.
  std::filesystem::path moduleTree;
  /// The user's tree that in-tree drivers are taken from, if they named one.
  std::filesystem::path driverTree;
  /// The version of the Debian package, if it came from one.
  std::string packageVersion;
  /// The options that are set, such as CONFIG_E100 -> m.
  std::map<std::string, std::string> config;

  [[nodiscard]] bool has(const std::string& option) const { return config.contains(option); }
  /// Fails if it is none that lockgap knows.
  [[nodiscard]] const Architecture& architecture() const;
};

/// The options that a .config sets.
std::map<std::string, std::string> readConfig(const std::filesystem::path& file);

/// Only the two trees and the options.
Kernel kernelBuiltIn(const std::filesystem::path& buildTree);

/// A tree in which a kernel and its modules were built.
Kernel builtKernel(const std::filesystem::path& tree);

/// Only the release and the options, from a folder include/generated.
Kernel kernelDescribedIn(const std::filesystem::path& generated);

/// Fails unless lockgap knows this kernel's locks. On another, its answers would be wrong.
void requireModelled(const Kernel& kernel);

/// The same, for a kernel of which only the release is known.
void requireModelledRelease(const std::string& release);

/// Fails unless the kernel has each option, built in or as a module. `user` is what needs them.
void requireOptions(const Kernel& kernel, const std::string& user,
                    const std::vector<std::string>& options);

/// The full source that its drivers are built from, fetched on first use if that is Debian's.
std::filesystem::path kernelSource(const Kernel& kernel);

} // namespace lockgap
