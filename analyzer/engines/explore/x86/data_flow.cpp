#include "analyzer/engines/explore/x86/data_flow.h"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

namespace lockgap::explore {
namespace {

std::optional<Register> generalRegister(ZydisRegister name) {
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  if (ZydisRegisterGetClass(whole) != ZYDIS_REGCLASS_GPR64)
    return std::nullopt;
  return static_cast<Register>(ZydisRegisterGetId(whole));
}

RegisterSet setOf(ZydisRegister name) {
  if (const std::optional<Register> general = generalRegister(name))
    return bitOf(*general) & ~bitOf(Rsp);
  switch (ZydisRegisterGetClass(name)) {
  case ZYDIS_REGCLASS_XMM:
    return RegisterSet{1} << (firstVectorBit + ZydisRegisterGetId(name));
  case ZYDIS_REGCLASS_FLAGS:
    return flagsBit;
  case ZYDIS_REGCLASS_X87:
  case ZYDIS_REGCLASS_MMX:
    return otherRegistersBit;
  default:
    return 0;
  }
}

/// As `xor %eax, %eax`.
bool ignoresItsRegister(const ZydisDisassembledInstruction& instruction) {
  constexpr std::array idioms{ZYDIS_MNEMONIC_XOR,    ZYDIS_MNEMONIC_SUB,   ZYDIS_MNEMONIC_SBB,
                              ZYDIS_MNEMONIC_PXOR,   ZYDIS_MNEMONIC_XORPS, ZYDIS_MNEMONIC_XORPD,
                              ZYDIS_MNEMONIC_PCMPEQD};
  const ZydisDecodedOperand& first = instruction.operands[0];
  const ZydisDecodedOperand& second = instruction.operands[1];
  return std::ranges::count(idioms, instruction.info.mnemonic) != 0 &&
         first.type == ZYDIS_OPERAND_TYPE_REGISTER && second.type == first.type &&
         first.reg.value == second.reg.value;
}

void addMemory(DataFlow& flow, const ZydisDecodedOperand& operand, std::uint64_t next) {
  const ZydisDecodedOperandMem& memory = operand.mem;
  DataFlow::Operand place{generalRegister(memory.base),
                          generalRegister(memory.index),
                          memory.scale,
                          memory.segment == ZYDIS_REGISTER_FS,
                          memory.disp.value + (memory.base == ZYDIS_REGISTER_RIP ? next : 0),
                          operand.size / 8U};
  if (memory.type == ZYDIS_MEMOP_TYPE_AGEN)
    flow.reads |= place.registers() & ~bitOf(Rsp);
  else if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0)
    flow.load = place;
  if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0)
    return;
  const bool isPush = operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && place.base == Rsp;
  place.displacement = isPush ? -std::uint64_t{place.size} : place.displacement;
  flow.store = place;
}

DataFlow::Term termOf(const ZydisDecodedOperand& operand) {
  if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER)
    return {generalRegister(operand.reg.value)};
  const bool isMemory = operand.type == ZYDIS_OPERAND_TYPE_MEMORY;
  return {.isMemory = isMemory, .constant = isMemory ? 0 : operand.imm.value.u};
}

void addArithmetic(DataFlow& flow, const ZydisDisassembledInstruction& instruction) {
  const ZydisDecodedOperand& first = instruction.operands[0];
  const ZydisDecodedOperand& second = instruction.operands[1];
  const auto set = [&](bool adds, DataFlow::Term a, DataFlow::Term b = {}) {
    flow.arithmetic = adds ? DataFlow::Arithmetic::Add : DataFlow::Arithmetic::Subtract;
    flow.terms = {a, b};
  };
  if (instruction.info.operand_width < 32)
    return;
  switch (const ZydisMnemonic mnemonic = instruction.info.mnemonic) {
  case ZYDIS_MNEMONIC_MOV:
  case ZYDIS_MNEMONIC_MOVSXD:
  case ZYDIS_MNEMONIC_CDQE:
    return set(true, termOf(second));
  case ZYDIS_MNEMONIC_PUSH:
    return set(true, termOf(first));
  case ZYDIS_MNEMONIC_POP:
    return set(true, {.isMemory = true});
  case ZYDIS_MNEMONIC_LEA:
    return set(true, {generalRegister(second.mem.base)});
  case ZYDIS_MNEMONIC_ADD:
  case ZYDIS_MNEMONIC_SUB:
  case ZYDIS_MNEMONIC_CMP:
    return set(mnemonic == ZYDIS_MNEMONIC_ADD, termOf(first), termOf(second));
  case ZYDIS_MNEMONIC_INC:
  case ZYDIS_MNEMONIC_DEC:
    return set(mnemonic == ZYDIS_MNEMONIC_INC, termOf(first), {.constant = 1});
  case ZYDIS_MNEMONIC_TEST:
    if (termOf(first).name && termOf(first).name == termOf(second).name)
      set(true, termOf(first));
    return;
  default:
    return;
  }
}

} // namespace

std::uint64_t DataFlow::Operand::addressIn(const Cpu& state) const {
  return displacement + (base ? state.registers[*base] : 0) +
         (index ? state.registers[*index] * scale : 0) + (isThreadLocal ? state.fs : 0);
}

DataFlow DataFlow::at(std::uint64_t code) {
  ZydisDisassembledInstruction instruction;
  if (!ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, code,
                                          std::bit_cast<const void*>(code),
                                          ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction)))
    return {};
  const ZydisInstructionCategory category = instruction.info.meta.category;
  if (category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP)
    return {};
  if (category == ZYDIS_CATEGORY_SYSCALL)
    return {.writes = bitOf(Rax) | bitOf(Rcx) | bitOf(R11), .isSystemCall = true};

  DataFlow flow{.jumps = instruction.info.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE,
                .returns = category == ZYDIS_CATEGORY_RET,
                .repeats = (instruction.info.attributes & ZYDIS_ATTRIB_HAS_REP) != 0};
  for (const ZydisDecodedOperand& operand :
       std::span(instruction.operands).first(instruction.info.operand_count)) {
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY)
      addMemory(flow, operand, code + instruction.info.length);
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER)
      continue;
    const RegisterSet named = setOf(operand.reg.value);
    // A string instruction reads only the flag for its direction.
    if ((operand.actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE)) != 0)
      flow.reads |= category == ZYDIS_CATEGORY_STRINGOP ? named & ~flagsBit : named;
    if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0)
      flow.writes |= named;
  }
  // They are one bit here, though each holds its own value.
  flow.reads |= flow.writes & otherRegistersBit;
  if (ignoresItsRegister(instruction))
    flow.reads &= flagsBit;
  addArithmetic(flow, instruction);
  return flow;
}

RegisterSet differingRegisters(const Cpu& a, const Cpu& b) {
  // The `fxsave` area starts with the x87's status and last instruction, which are not compared.
  constexpr size_t x87Start = 32;
  constexpr size_t vectorsStart = 160;
  constexpr size_t vectorSize = 16;
  const auto differ = [&](size_t start, size_t size) {
    return std::memcmp(&a.vectors[start], &b.vectors[start], size) != 0;
  };
  RegisterSet set = a.flags != b.flags ? flagsBit : 0;
  for (unsigned number = 0; number < a.registers.size(); ++number) {
    if (a.registers[number] != b.registers[number])
      set |= RegisterSet{1} << number;
    if (differ(vectorsStart + number * vectorSize, vectorSize))
      set |= RegisterSet{1} << (firstVectorBit + number);
  }
  return set | (differ(x87Start, vectorsStart - x87Start) ? otherRegistersBit : 0);
}

} // namespace lockgap::explore
