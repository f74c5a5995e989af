#pragma once

#include <string>
#include <vector>

namespace lockgap {

/// All that the program needs to know about one kind of processor. The pass has its part in
/// pass/common/assembly.cpp, and the module in runtime-kmod/kernel.h.
struct Architecture {
  /// As --arch and Kbuild's ARCH take it.
  std::string name;
  std::string debianName;
  /// The compiler's target, and the name of Debian's folder of libraries.
  std::string triplet;

  /// In a kernel tree.
  std::string folder;
  /// Set in the configuration of its kernels.
  std::string option;
  /// The make target that QEMU boots, which ends up in the folder's boot/.
  std::string image;

  std::string qemu;
  std::string qemuPackage;
  /// The machine, with two serial ports: the character devices `console` and `status`.
  std::vector<std::string> qemuArguments;
  std::string emulatedCpu;
  std::string kernelArguments;
  /// The guest's device for `status`.
  std::string statusPort;
  /// What a kernel needs to use those ports.
  std::vector<std::string> guestOptions;

  [[nodiscard]] bool isHosts() const;
};

const std::vector<Architecture>& architectures();
const Architecture& hostArchitecture();

} // namespace lockgap
