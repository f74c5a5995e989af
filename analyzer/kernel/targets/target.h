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
  /// Only a module's name was given, and its profile has to be worked out.
  bool isBareModule = false;
  /// For a bare module: where the kernel tree builds it.
  std::filesystem::path sourceFolder;
};

/// `name` is a profile's name, a .toml file, a module's directory or a module's name.
Target findTarget(const std::string& name, const std::string& borrowedProfile = "");

/// Whether its modules are built by its dkms.conf or its Makefile, and not by Kbuild alone.
bool needsOwnBuild(const std::filesystem::path& directory);

} // namespace lockgap
