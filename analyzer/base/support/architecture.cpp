#include "analyzer/base/support/architecture.h"

#include <sys/utsname.h>

namespace lockgap {

const std::vector<Architecture>& architectures() {
  static const std::vector<Architecture> all = {
      {.name = "x86_64",
       .debianName = "amd64",
       .triplet = "x86_64-linux-gnu",
       .folder = "arch/x86",
       .option = "CONFIG_X86_64",
       .image = "bzImage",
       .qemu = "qemu-system-x86_64",
       .qemuPackage = "qemu-system-x86",
       .qemuArguments = {"-serial", "chardev:console", "-serial", "chardev:status"},
       .emulatedCpu = "qemu64,+rdrand",
       // Emulated clocks jitter, and the kernel would fall back to a slow one or refuse to boot.
       .kernelArguments = "console=ttyS0 tsc=reliable no_timer_check",
       .statusPort = "/dev/ttyS1",
       .guestOptions = {"CONFIG_SERIAL_8250_CONSOLE"}},
      {.name = "arm64",
       .debianName = "arm64",
       .triplet = "aarch64-linux-gnu",
       .folder = "arch/arm64",
       .option = "CONFIG_ARM64",
       .image = "Image",
       .qemu = "qemu-system-aarch64",
       .qemuPackage = "qemu-system-arm",
       .qemuArguments = {"-machine", "virt,gic-version=3", "-serial", "chardev:console", "-device",
                         "pci-serial,chardev=status"},
       // It has the atomic instructions, and no pointer authentication, which is slow to emulate.
       .emulatedCpu = "neoverse-n1",
       .kernelArguments = "console=ttyAMA0",
       .statusPort = "/dev/ttyS0",
       .guestOptions = {"CONFIG_SERIAL_AMBA_PL011_CONSOLE", "CONFIG_SERIAL_8250_PCI",
                        "CONFIG_PCI_HOST_GENERIC"}}};
  return all;
}

bool Architecture::isHosts() const {
  utsname host{};
  uname(&host);
  return triplet.starts_with(host.machine);
}

const Architecture& hostArchitecture() {
  for (const Architecture& architecture : architectures()) {
    if (architecture.isHosts())
      return architecture;
  }
  return architectures().front();
}

} // namespace lockgap
