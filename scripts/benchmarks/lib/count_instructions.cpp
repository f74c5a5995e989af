// A plugin for QEMU that counts the guest's instructions by address. At each mark (see mark.h) it
// writes what it has counted since the last: lines of an address and a count, then the word "mark".
// Virtual CPUs that run in parallel may lose a count, if they are in one block at the same moment.
#include "workloads/guest/exercisers/mark/mark.h"

#include <cstdint>
#include <cstring>
#include <fstream>
#include <mutex>
#include <unordered_map>
#include <utility>

// Debian has no package with qemu-plugin.h. This is version 1 of the interface, as in QEMU 7.2.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct Block;
struct Instruction;
void qemu_plugin_register_vcpu_tb_trans_cb(std::uint64_t id, void (*)(std::uint64_t, Block*));
std::size_t qemu_plugin_tb_n_insns(const Block*);
std::uint64_t qemu_plugin_tb_vaddr(const Block*);
Instruction* qemu_plugin_tb_get_insn(const Block*, std::size_t index);
const void* qemu_plugin_insn_data(const Instruction*);
std::size_t qemu_plugin_insn_size(const Instruction*);
void qemu_plugin_register_vcpu_insn_exec_inline(Instruction*, int operation, void* counter,
                                                std::uint64_t operand);
void qemu_plugin_register_vcpu_insn_exec_cb(Instruction*, void (*)(unsigned, void*), int flags,
                                            void* data);

int qemu_plugin_version = 1;
int qemu_plugin_install(std::uint64_t id, const void* info, int argc, char** argv);
}
// NOLINTEND(readability-identifier-naming)

namespace {

constexpr int addOperation = 0;
constexpr int usesNoRegisters = 0;

/// By the address of each translated block. Generated code points into it, so nothing is erased.
std::unordered_map<std::uint64_t, std::uint64_t> counts;
std::mutex countsLock;
std::ofstream output;

void onMark(unsigned /*cpu*/, void* /*data*/) {
  const std::scoped_lock guard(countsLock);
  for (auto& [address, count] : counts) {
    if (count != 0)
      output << std::hex << address << ' ' << std::dec << std::exchange(count, 0) << '\n';
  }
  output << "mark" << '\n' << std::flush;
}

bool isMark(const Instruction* instruction) {
  using lockgap::guest::markInstruction;
  return qemu_plugin_insn_size(instruction) == markInstruction.size() &&
         std::memcmp(qemu_plugin_insn_data(instruction), markInstruction.data(),
                     markInstruction.size()) == 0;
}

/// Each instruction counts for itself, since a block may be left halfway.
void onTranslation(std::uint64_t /*id*/, Block* block) {
  const std::scoped_lock guard(countsLock);
  std::uint64_t& count = counts[qemu_plugin_tb_vaddr(block)];
  for (std::size_t index = 0; index < qemu_plugin_tb_n_insns(block); ++index) {
    Instruction* instruction = qemu_plugin_tb_get_insn(block, index);
    qemu_plugin_register_vcpu_insn_exec_inline(instruction, addOperation, &count, 1);
    if (isMark(instruction))
      qemu_plugin_register_vcpu_insn_exec_cb(instruction, onMark, usesNoRegisters, nullptr);
  }
}

} // namespace

/// The only argument is output=FILE.
int qemu_plugin_install(std::uint64_t id, const void* /*info*/, int argc, char** argv) {
  if (argc != 1)
    return 1;
  output.open(std::strchr(argv[0], '=') + 1);
  qemu_plugin_register_vcpu_tb_trans_cb(id, onTranslation);
  return output ? 0 : 1;
}
