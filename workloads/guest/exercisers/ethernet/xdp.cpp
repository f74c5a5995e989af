#include "ethernet/xdp.h"

#include <linux/bpf.h>
#include <linux/if_link.h>
#include <sys/syscall.h>

#include <array>
#include <cstdint>
#include <cstring>

namespace lockgap::guest {
namespace {

/// The kernel insists that every byte a command does not use is zero.
bpf_attr emptyAttributes() {
  bpf_attr attributes;
  std::memset(&attributes, 0, sizeof attributes);
  return attributes;
}

Descriptor createBpfObject(bpf_cmd command, bpf_attr& attributes) {
  return Descriptor(static_cast<int>(::syscall(SYS_bpf, command, &attributes, sizeof attributes)));
}

} // namespace

Descriptor attachPassingXdpProgram(const Interface& interface) {
  const std::array instructions{bpf_insn{BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, XDP_PASS},
                                bpf_insn{BPF_JMP | BPF_EXIT, 0, 0, 0, 0}};
  bpf_attr load = emptyAttributes();
  load.prog_type = BPF_PROG_TYPE_XDP;
  load.insns = reinterpret_cast<std::uintptr_t>(instructions.data());
  load.insn_cnt = instructions.size();
  load.license = reinterpret_cast<std::uintptr_t>("Dual MIT/GPL");
  const Descriptor program = createBpfObject(BPF_PROG_LOAD, load);

  bpf_attr link = emptyAttributes();
  link.link_create.prog_fd = static_cast<std::uint32_t>(program.number());
  link.link_create.target_ifindex = static_cast<std::uint32_t>(interface.index());
  link.link_create.attach_type = BPF_XDP;
  link.link_create.flags = XDP_FLAGS_DRV_MODE;
  Descriptor attachment;
  interface.inNamespace([&] { attachment = createBpfObject(BPF_LINK_CREATE, link); });
  return attachment;
}

} // namespace lockgap::guest
