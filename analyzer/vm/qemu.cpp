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

const std::string& requireQemu(const Architecture& architecture) {
  if (!findProgram(architecture.qemu)) {
    throw Error("a guest for " + architecture.name + " needs " + architecture.qemu +
                    ", which is not installed",
                "Install the package " + architecture.qemuPackage + ".");
  }
  return architecture.qemu;
}

std::vector<std::string> diskArguments(const Disk& disk, const std::string& model) {
  // The host's page cache outlives both the guest and QEMU, so flushing buys nothing.
  return {"-drive",
          "if=none,id=" + disk.serial + (disk.isReadOnly ? ",read-only=on" : "") +
              ",format=raw,cache=unsafe,werror=report,file.driver=file,file.filename=" +
              optionValue(disk.file),
          "-device", model + ",drive=" + disk.serial + ",serial=" + disk.serial};
}

std::vector<std::string> shareArguments(const Share& share, const std::string& tag) {
  return {"-fsdev",
          "local,id=" + tag +
              ",readonly=on,security_model=none,multidevs=remap,path=" + optionValue(share.folder),
          "-device", "virtio-9p-pci,fsdev=" + tag + ",mount_tag=" + tag};
}

} // namespace

std::string shareTag(size_t position) {
  return "lockgap-share" + std::to_string(position);
}

std::vector<Disk> Machine::disks() const {
  std::vector<Disk> all = {{"lockgap-log", logDisk},
                           {"lockgap-scratch", scratchDisk},
                           {"lockgap-modules", moduleDisk, true}};
  std::erase_if(all, [](const Disk& disk) { return disk.file.empty(); });
  return all;
}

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

const std::set<std::string>& qemuModels(const Architecture& architecture) {
  static std::map<std::string, std::set<std::string>> known;
  const auto [models, isNew] = known.try_emplace(architecture.name);
  if (isNew) {
    // Each line is like: name "e1000", bus PCI
    for (const std::string& line :
         splitLines(execute({{requireQemu(architecture), "-device", "help"}}).output)) {
      if (const auto words = split(line, "\""); words.size() > 1 && words[0] == "name ") {
        models->second.insert(words[1]);
      }
    }
  }
  return models->second;
}

Command qemuCommand(const Machine& machine) {
  const Architecture& architecture = *machine.architecture;
  Command qemu{{requireQemu(architecture), "-nodefaults", "-no-user-config", "-no-reboot"}};
  qemu.mergeErrors = true;
  const auto option = [&](const char* name, const std::string& value) {
    qemu.arguments.insert(qemu.arguments.end(), {name, value});
  };
  const char* emulation = machine.countsInstructions() ? "tcg,thread=single" : "tcg,thread=multi";
  option("-accel", machine.kvm ? "kvm" : emulation);
  option("-cpu", machine.kvm ? "host" : architecture.emulatedCpu);
  option("-smp", std::to_string(machine.cpus));
  option("-m", std::to_string(machine.memoryMegabytes));
  option("-display", "none");
  option("-kernel", machine.kernelImage);
  option("-initrd", machine.initramfs);
  // A debugging kernel interprets the ACPI interrupt routing table so slowly that it gives up.
  option("-append", architecture.kernelArguments + kernelArguments +
                        (machine.slowKernel ? " acpi=noirq " : " ") +
                        join(machine.kernelArguments, " "));
  option("-chardev", "file,id=console,path=" + optionValue(machine.console));
  option("-chardev", "file,id=status,path=" + optionValue(machine.status));
  option("-chardev", "pipe,id=lockgap-monitor,path=" + optionValue(machine.monitor));
  option("-mon", "chardev=lockgap-monitor,mode=control");
  const auto add = [&](const std::vector<std::string>& words) {
    std::ranges::copy(words, std::back_inserter(qemu.arguments));
  };
  add(architecture.qemuArguments);
  add(machine.extraArguments);
  for (const Disk& disk : machine.disks()) {
    add(diskArguments(disk, machine.diskModel));
  }
  for (size_t i = 0; i < machine.shares.size(); ++i) {
    add(shareArguments(machine.shares[i], shareTag(i)));
  }
  if (!machine.sharedMemory.empty()) {
    option("-object", "memory-backend-file,id=lockgap-channel,share=on,size=" +
                          std::to_string(file_size(machine.sharedMemory)) +
                          ",mem-path=" + optionValue(machine.sharedMemory));
    option("-device", "ivshmem-plain,memdev=lockgap-channel");
  }
  return qemu;
}

} // namespace lockgap
