#pragma once

#include "analyzer/kernel/kernel.h"

namespace lockgap {

inline constexpr const char* defaultKernel = "6.1";

/// What the options say about the kernel.
struct KernelChoice {
  /// A name of Debian's such as 6.12-rt or latest, host, or a built tree. Empty for the default.
  std::string name;
  /// By default that of the kernel or the tree, or else this machine's.
  const Architecture* architecture = nullptr;
  /// The user's tree. With it, the default is Debian's nearest kernel.
  std::filesystem::path source;
  /// Build a small kernel from that tree, or else from the source of the named kernel.
  bool isSmall = false;
  /// Files with more options for the small kernel.
  std::vector<std::filesystem::path> fragments;
};

/// What a small kernel is built for.
struct DriverNeeds {
  /// Those that lockgap replaces.
  std::vector<std::string> modules;
  /// Those that it only loads. A name may end in ? if the kernel need not have it.
  std::vector<std::string> stockModules;
  /// Settings such as CONFIG_X=m.
  std::vector<std::string> kconfig;
};

/// Whether it has the form of a name for --kernel. Debian may still have no such series.
bool isKernelName(const std::string& name);

/// Fetches or builds it on first use.
Kernel findKernel(const KernelChoice& choice, const DriverNeeds& needs = {});

/// If the choice is Debian's latest, asks again which that is.
void updateIfLatest(const KernelChoice& choice);

} // namespace lockgap
