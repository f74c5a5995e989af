#pragma once

#include "analyzer/base/support/architecture.h"
#include "analyzer/base/support/process.h"

namespace lockgap {

struct Machine {
  const Architecture* architecture = &hostArchitecture();
  std::filesystem::path kernelImage;
  std::filesystem::path initramfs;
  /// Receives the kernel's messages and the workload's output.
  std::filesystem::path console;
  /// Receives the lines with which the guest's init says how far it is.
  std::filesystem::path status;
  /// The disk that the runtime writes its log to. Empty for none.
  std::filesystem::path logDisk;
  int cpus = 2;
  bool kvm = false;
  /// Whether KASAN or lockdep makes the kernel many times slower.
  bool slowKernel = false;
  std::vector<std::string> extraArguments;

  /// Whether the guest's clock counts instructions, and so says little about the host's.
  [[nodiscard]] bool countsInstructions() const;
};

/// /dev/kvm alone proves nothing: some virtual machines offer one under which guests hang.
bool kvmLooksUsable();

Command qemuCommand(const Machine& machine);

} // namespace lockgap
