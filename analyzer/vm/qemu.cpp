#include "analyzer/vm/qemu.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"

#include <algorithm>
#include <fcntl.h>

namespace lockgap {
namespace {

constexpr const char* kernelArguments =
    " loglevel=5 printk.time=1 panic=-1 nokaslr mitigations=off "
    // Boot-time work that says nothing about a driver.
    "cryptomgr.notests rcupdate.rcu_cpu_stall_timeout=30 audit=0";

std::string optionValue(const std::filesystem::path& path) {
  return replaceAll(path, ",", ",,");
}

} // namespace

bool Machine::countsInstructions() const {
  return std::ranges::any_of(extraArguments,
                             [](const std::string& word) { return word.ends_with("-icount"); });
}

bool kvmLooksUsable() {
  const std::vector<std::string> words = split(readFile("/proc/cpuinfo"), " \n");
  const bool virtualises = std::ranges::any_of(
      words, [](const std::string& word) { return word == "vmx" || word == "svm"; });
  return virtualises && Descriptor(open("/dev/kvm", O_RDWR | O_CLOEXEC)).valid();
}

Command qemuCommand(const Machine& machine) {
  const Architecture& architecture = *machine.architecture;
  if (!findProgram(architecture.qemu)) {
    throw Error("a guest for " + architecture.name + " needs " + architecture.qemu +
                    ", which is not installed",
                "Install the package " + architecture.qemuPackage + ".");
  }
  Command qemu{{architecture.qemu, "-nodefaults", "-no-user-config", "-no-reboot"}};
  qemu.mergeErrors = true;
  const auto option = [&](const char* name, const std::string& value) {
    qemu.arguments.insert(qemu.arguments.end(), {name, value});
  };
  const char* emulation = machine.countsInstructions() ? "tcg,thread=single" : "tcg,thread=multi";
  option("-accel", machine.kvm ? "kvm" : emulation);
  option("-cpu", machine.kvm ? "host" : architecture.emulatedCpu);
  option("-smp", std::to_string(machine.cpus));
  option("-m", std::to_string(896 + (64 * machine.cpus)));
  option("-display", "none");
  option("-kernel", machine.kernelImage);
  option("-initrd", machine.initramfs);
  // A debugging kernel interprets the ACPI interrupt routing table so slowly that it gives up.
  option("-append", architecture.kernelArguments + kernelArguments +
                        (machine.slowKernel ? " pci=noacpi" : ""));
  option("-chardev", "file,id=console,path=" + optionValue(machine.console));
  option("-chardev", "file,id=status,path=" + optionValue(machine.status));
  std::ranges::copy(architecture.qemuArguments, std::back_inserter(qemu.arguments));
  std::ranges::copy(machine.extraArguments, std::back_inserter(qemu.arguments));
  if (!machine.logDisk.empty()) {
    // The host's page cache outlives both the guest and QEMU, so flushing buys nothing.
    option("-drive",
           "if=none,id=lockgap-log,format=raw,cache=unsafe,werror=report,file.driver=file,"
           "file.filename=" +
               optionValue(machine.logDisk));
    option("-device", "virtio-blk-pci,drive=lockgap-log,serial=lockgap-log");
  }
  return qemu;
}

} // namespace lockgap
