#pragma once

#include "analyzer/base/support/architecture.h"
#include "analyzer/base/support/process.h"

#include <set>

namespace lockgap {

/// One of lockgap's own, which the guest tells by its serial number.
struct Disk {
  std::string serial;
  std::filesystem::path file;
  bool isReadOnly = false;
};

/// A folder of this machine that the guest can read and cannot change.
struct Share {
  std::filesystem::path folder;
  /// Where the guest mounts it.
  std::filesystem::path place;
};

/// The name under which the guest finds the share at this position.
std::string shareTag(size_t position);

struct Machine {
  const Architecture* architecture = &hostArchitecture();
  std::filesystem::path kernelImage;
  std::vector<std::string> kernelArguments;
  std::filesystem::path initramfs;
  /// Receives the kernel's messages and the workload's output.
  std::filesystem::path console;
  /// Receives the lines with which the guest's init says how far it is.
  std::filesystem::path status;
  /// With .in and .out, the pipes of QEMU's monitor.
  std::filesystem::path monitor;
  /// For the runtime's log, the workload and the kernel's modules. Empty for none.
  std::filesystem::path logDisk;
  std::filesystem::path scratchDisk;
  std::filesystem::path moduleDisk;
  /// What those are to the guest.
  std::string diskModel = "virtio-blk-pci";
  std::vector<Share> shares;
  /// A file that is also the memory of a PCI device. Empty for none.
  std::filesystem::path sharedMemory;
  int cpus = 2;
  int memoryMegabytes = 1024;
  bool kvm = false;
  /// Whether KASAN or lockdep makes the kernel many times slower.
  bool slowKernel = false;
  std::vector<std::string> extraArguments;

  [[nodiscard]] std::vector<Disk> disks() const;
  /// Whether the guest's clock counts instructions, and so says little about the host's.
  [[nodiscard]] bool countsInstructions() const;
};

/// /dev/kvm alone proves nothing: some virtual machines offer one under which guests hang.
bool kvmLooksUsable();

/// The devices that this machine's QEMU can emulate.
const std::set<std::string>& qemuModels(const Architecture& architecture);

Command qemuCommand(const Machine& machine);

} // namespace lockgap
