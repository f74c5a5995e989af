#pragma once

#include "analyzer/kernel/targets/profile.h"

namespace lockgap {

/// What the user asked to build or run.
struct Target {
  std::string name;
  /// The user's module sources. When empty, the profile's sources come from the kernel tree.
  std::filesystem::path directory;
  /// Empty for a directory, unless it borrows a profile's devices and workload.
  Profile profile;
  /// Whether the directory is built by its dkms.conf or its Makefile, and not by Kbuild alone.
  bool hasOwnBuild = false;
};

/// `name` is a profile's name, a .toml file or a module's directory.
Target findTarget(const std::string& name, const std::string& borrowedProfile = "");

/// The file that Kbuild reads in this folder, or an empty path.
std::filesystem::path kbuildFileIn(const std::filesystem::path& folder);

/// Whether its modules are built by its dkms.conf or its Makefile, and not by Kbuild alone.
bool needsOwnBuild(const std::filesystem::path& directory);

} // namespace lockgap
