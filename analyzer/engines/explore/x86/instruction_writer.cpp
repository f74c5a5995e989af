#include "analyzer/engines/explore/x86/instruction_writer.h"

#include <algorithm>
#include <bit>

namespace lockgap::explore {
namespace {

template <typename Value> bool isOneOf(Value value, std::initializer_list<Value> choices) {
  return std::ranges::find(choices, value) != choices.end();
}

ZydisRegister widest(ZydisRegister name) {
  return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
}

Register registerOf(const ZydisDecodedOperand& operand) {
  return static_cast<Register>(ZydisRegisterGetId(widest(operand.reg.value)));
}

ZydisDecodedOperandMem at(Register base, std::int64_t displacement = 0) {
  return {.type = ZYDIS_MEMOP_TYPE_MEM, .base = zydisName(base), .disp = {ZYAN_TRUE, displacement}};
}

bool isMemory(const ZydisDecodedOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_MEMORY;
}

std::uint64_t addressOf(void (*function)()) {
  return reinterpret_cast<std::uint64_t>(function);
}

} // namespace

InstructionWriter::InstructionWriter(Assembler& assembler, std::vector<Site>& sites,
                                     std::uint8_t origin, bool checks, bool steps)
    : out_(assembler), sites_(sites), origin_(origin), checks_(checks), steps_(steps) {
  ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
}

void InstructionWriter::callRunner(void (*function)(), Site site) {
  site.origin = origin_;
  out_.set64(&cpu.site, sites_.size());
  sites_.push_back(site);
  out_.save(Rsp, &cpu.registers[Rsp]);
  out_.restore(Rsp, &gate.hostStack);
  out_.call(function);
  out_.restore(Rsp, &cpu.registers[Rsp]);
}

void InstructionWriter::pause(Exit exit, std::uint64_t code) {
  out_.set32(&gate.exit, static_cast<std::uint32_t>(exit));
  callRunner(lockgap_pause, {code});
}

void InstructionWriter::leave(Exit exit, std::uint64_t target) {
  out_.set64(&cpu.target, target);
  out_.set32(&gate.exit, static_cast<std::uint32_t>(exit));
  out_.jump(addressOf(lockgap_leave));
}

void InstructionWriter::jumpTo(std::uint64_t target) {
  if (steps_)
    return leave(Exit::Jump, target);
  std::uint64_t outOfFuel = 0;
  if (target <= code_) {
    out_.save(Rcx, gate.spare.data());
    out_.restore(Rcx, &gate.fuel);
    out_.add(Rcx, -1);
    out_.save(Rcx, &gate.fuel);
    outOfFuel = out_.jumpIfRcxIsZero();
    out_.restore(Rcx, gate.spare.data());
  }
  const std::uint64_t link = out_.jump();
  out_.set64(&gate.link, link);
  leave(Exit::Jump, target);
  if (outOfFuel != 0) {
    Assembler::point(outOfFuel, out_.here());
    out_.restore(Rcx, gate.spare.data());
    leave(Exit::OutOfFuel, target);
  }
}

/// One that needs no REX prefix, with which `ah` could not be encoded.
Register InstructionWriter::unusedRegister() const {
  for (const Register name : {Rsi, Rdi, Rbx, Rdx}) {
    if (std::ranges::none_of(operands(), [&](const ZydisDecodedOperand& operand) {
          return operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
                 widest(operand.reg.value) == zydisName(name);
        }))
      return name;
  }
  return Rbp;
}

void InstructionWriter::beginAccess(const Memory& memory, Site site) {
  borrowed_ = unusedRegister();
  out_.save(borrowed_, &cpu.borrowed);
  if (memory.base == ZYDIS_REGISTER_RIP)
    out_.move(borrowed_, next() + memory.disp.value);
  else if (memory.base == ZYDIS_REGISTER_NONE && memory.index == ZYDIS_REGISTER_NONE)
    out_.move(borrowed_, memory.disp.value);
  else
    out_.loadAddress(borrowed_, memory.base, memory.index, memory.scale, memory.disp.value);
  // The real fs stays the host's.
  if (memory.segment == ZYDIS_REGISTER_FS) {
    out_.save(Rax, gate.spare.data());
    out_.restore(Rax, &cpu.fs);
    out_.loadAddress(borrowed_, zydisName(borrowed_), ZYDIS_REGISTER_RAX, 1, 0);
    out_.restore(Rax, gate.spare.data());
  }
  if (!checks_)
    return;
  site.code = code_;
  site.borrowed = borrowed_ + 1;
  out_.save(borrowed_, &cpu.address);
  callRunner(lockgap_check_access, site);
  out_.restore(borrowed_, &cpu.address);
}

void InstructionWriter::endAccess() {
  out_.restore(borrowed_, &cpu.borrowed);
}

void InstructionWriter::loadInto(const void* field, const Memory& memory, Site site) {
  site.reads = true;
  beginAccess(memory, site);
  out_.load(borrowed_, borrowed_, site.size);
  out_.save(borrowed_, field);
  endAccess();
}

void InstructionWriter::pushFrom(const std::function<void()>& fillRax) {
  beginAccess(at(Rsp, -8), {.size = 8, .writes = true});
  out_.save(Rax, gate.spare.data());
  fillRax();
  out_.store(borrowed_, Rax);
  out_.restore(Rax, gate.spare.data());
  endAccess();
  out_.add(Rsp, -8);
}

void InstructionWriter::pop(Register to) {
  beginAccess(at(Rsp), {.size = 8, .reads = true});
  out_.load(to, borrowed_);
  endAccess();
  out_.add(Rsp, 8);
}

void InstructionWriter::writeBranch() {
  const std::uint64_t target = next() + operands_[0].imm.value.s;
  if (instruction_.mnemonic == ZYDIS_MNEMONIC_CALL) {
    pushFrom([&] { out_.move(Rax, next()); });
  } else if (instruction_.mnemonic != ZYDIS_MNEMONIC_JMP) {
    const std::uint64_t taken = instruction_.mnemonic == ZYDIS_MNEMONIC_JRCXZ
                                    ? out_.jumpIfRcxIsZero()
                                    : out_.jumpIf(instruction_.opcode % 16);
    jumpTo(next());
    Assembler::point(taken, out_.here());
  }
  jumpTo(target);
}

void InstructionWriter::writeIndirect() {
  if (instruction_.mnemonic == ZYDIS_MNEMONIC_RET) {
    loadInto(&cpu.target, at(Rsp), {.size = 8, .isReturn = true});
    out_.add(Rsp, 8 + (instruction_.operand_count_visible == 0
                           ? 0
                           : static_cast<int>(operands_[0].imm.value.u)));
  } else if (isMemory(operands_[0])) {
    loadInto(&cpu.target, operands_[0].mem, {.size = 8});
  } else {
    out_.save(registerOf(operands_[0]), &cpu.target);
  }
  if (instruction_.mnemonic == ZYDIS_MNEMONIC_CALL)
    pushFrom([&] { out_.move(Rax, next()); });
  if (steps_)
    out_.set32(&gate.exit, static_cast<std::uint32_t>(Exit::Jump));
  out_.jump(addressOf(steps_ ? lockgap_leave : lockgap_jump_to_target));
}

/// True if it ends the block.
bool InstructionWriter::writeControl() {
  if (instruction_.mnemonic == ZYDIS_MNEMONIC_SYSCALL) {
    // The runner may forget all translated code meanwhile, so it goes on by the address.
    out_.set64(&cpu.target, next());
    pause(Exit::SystemCall, code_);
    return true;
  }
  if (!isOneOf(instruction_.meta.category, {ZYDIS_CATEGORY_CALL, ZYDIS_CATEGORY_RET,
                                            ZYDIS_CATEGORY_UNCOND_BR, ZYDIS_CATEGORY_COND_BR}))
    return false;
  if (operands_[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands_[0].imm.is_relative != 0)
    writeBranch();
  else
    writeIndirect();
  return true;
}

bool InstructionWriter::writeStack() {
  const ZydisDecodedOperand& operand = operands_[0];
  if (instruction_.mnemonic == ZYDIS_MNEMONIC_LEAVE) {
    out_.loadAddress(Rsp, ZYDIS_REGISTER_RBP, ZYDIS_REGISTER_NONE, 0, 0);
    pop(Rbp);
  } else if (instruction_.mnemonic == ZYDIS_MNEMONIC_POP) {
    pop(registerOf(operand));
  } else if (instruction_.mnemonic != ZYDIS_MNEMONIC_PUSH) {
    return false;
  } else if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
    pushFrom([&] { out_.move(Rax, operand.imm.value.u); });
  } else if (isMemory(operand)) {
    loadInto(&cpu.carried, operand.mem, {.size = 8});
    pushFrom([&] { out_.restore(Rax, &cpu.carried); });
  } else {
    beginAccess(at(Rsp, -8), {.size = 8, .writes = true});
    out_.store(borrowed_, registerOf(operand));
    endAccess();
    out_.add(Rsp, -8);
  }
  return true;
}

/// `movs` and `stos`, one element at a time.
void InstructionWriter::writeString() {
  const auto size = static_cast<std::uint16_t>(operands_[0].size / 8);
  const bool copies = isMemory(operands_[1]);
  const bool repeats = (instruction_.attributes & ZYDIS_ATTRIB_HAS_REP) != 0;
  const std::uint64_t start = out_.here();
  const std::uint64_t done = repeats ? out_.jumpIfRcxIsZero() : 0;
  if (copies) {
    loadInto(&cpu.carried, at(Rsi), {.size = size});
    out_.add(Rsi, size);
  }
  beginAccess(at(Rdi), {.size = size, .writes = true});
  out_.save(Rax, gate.spare.data());
  if (copies)
    out_.restore(Rax, &cpu.carried);
  out_.store(borrowed_, Rax, size);
  out_.restore(Rax, gate.spare.data());
  endAccess();
  out_.add(Rdi, size);
  if (repeats) {
    out_.add(Rcx, -1);
    out_.jump(start);
    Assembler::point(done, out_.here());
  }
}

void InstructionWriter::writeOrdinary() {
  const auto operand = std::ranges::find_if(operands(), isMemory);
  const bool isAccess = operand != operands().end() && operand->mem.type == ZYDIS_MEMOP_TYPE_MEM;
  const bool needsChange = operand != operands().end() &&
                           (operand->mem.base == ZYDIS_REGISTER_RIP ||
                            (isAccess && (checks_ || operand->mem.segment == ZYDIS_REGISTER_FS)));
  if (!needsChange) {
    out_.copy({std::bit_cast<const std::uint8_t*>(code_), instruction_.length});
    return;
  }
  if (!isAccess) {
    const std::uint64_t address = next() + operand->mem.disp.value;
    out_.move(registerOf(operands_[0]), operands_[0].size == 64 ? address : address & UINT32_MAX);
    return;
  }

  const bool isExchange =
      isOneOf(instruction_.mnemonic, {ZYDIS_MNEMONIC_XCHG, ZYDIS_MNEMONIC_CMPXCHG});
  const bool testsBit = isOneOf(instruction_.mnemonic, {ZYDIS_MNEMONIC_BT, ZYDIS_MNEMONIC_BTS,
                                                        ZYDIS_MNEMONIC_BTR, ZYDIS_MNEMONIC_BTC}) &&
                        operands_[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
  const bool compares =
      isOneOf(instruction_.mnemonic, {ZYDIS_MNEMONIC_CMPXCHG, ZYDIS_MNEMONIC_CMPXCHG16B});
  const ZydisDecodedOperand& other = operands_[operand == operands().begin() ? 1 : 0];
  const bool swaps = instruction_.mnemonic == ZYDIS_MNEMONIC_XCHG &&
                     (other.reg.value < ZYDIS_REGISTER_AH || other.reg.value > ZYDIS_REGISTER_BH);
  const Register value = swaps ? registerOf(other) : Rax;
  beginAccess(
      operand->mem,
      {.size = static_cast<std::uint16_t>(operand->size / 8),
       .reads = (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0,
       .writes = (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0,
       .isLocked = (instruction_.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0 ||
                   instruction_.mnemonic == ZYDIS_MNEMONIC_XCHG,
       .isExchange = isExchange,
       .bitRegister = static_cast<std::uint8_t>(testsBit ? registerOf(operands_[1]) + 1 : 0),
       .valueRegister = static_cast<std::uint8_t>(swaps || compares ? value + 1 : 0),
       .compares = compares});
  ZydisEncoderRequest request;
  ZydisEncoderDecodedInstructionToEncoderRequest(&instruction_, operands_.data(),
                                                 instruction_.operand_count_visible, &request);
  request.prefixes &= ~ZYDIS_ATTRIB_HAS_SEGMENT;
  request.address_size_hint = ZYDIS_ADDRESS_SIZE_HINT_NONE;
  auto& memory = request.operands[operand - operands().begin()].mem;
  memory = {.base = zydisName(borrowed_), .size = memory.size};
  if (!out_.encode(request))
    pause(Exit::Unsupported, code_);
  endAccess();
}

bool InstructionWriter::isSupported() const {
  if (instruction_.mnemonic == ZYDIS_MNEMONIC_SYSCALL)
    return true;
  const ZydisInstructionCategory category = instruction_.meta.category;
  const bool isStringCopy = category == ZYDIS_CATEGORY_STRINGOP && isMemory(operands_[0]) &&
                            (operands_[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
  const bool isStack =
      isOneOf(instruction_.mnemonic, {ZYDIS_MNEMONIC_PUSH, ZYDIS_MNEMONIC_POP, ZYDIS_MNEMONIC_LEAVE,
                                      ZYDIS_MNEMONIC_CALL, ZYDIS_MNEMONIC_RET});
  const auto isSupportedOperand = [&](const ZydisDecodedOperand& operand) {
    if (isMemory(operand))
      return operand.mem.segment != ZYDIS_REGISTER_GS &&
             (operand.visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN || isStringCopy || isStack);
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER)
      return true;
    // The gate keeps only what `fxsave` does, and the program is told that there is no AVX.
    const ZydisRegisterClass kind = ZydisRegisterGetClass(operand.reg.value);
    return !isOneOf(kind, {ZYDIS_REGCLASS_YMM, ZYDIS_REGCLASS_ZMM, ZYDIS_REGCLASS_MASK,
                           ZYDIS_REGCLASS_TMM, ZYDIS_REGCLASS_SEGMENT});
  };
  const bool isOddPop = instruction_.mnemonic == ZYDIS_MNEMONIC_POP &&
                        (isMemory(operands_[0]) || operands_[0].reg.value == ZYDIS_REGISTER_RSP);
  return std::ranges::all_of(operands(), isSupportedOperand) && !isOddPop &&
         (!isStack || instruction_.operand_width == 64) &&
         instruction_.meta.branch_type != ZYDIS_BRANCH_TYPE_FAR &&
         instruction_.encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX &&
         !isOneOf(category, {ZYDIS_CATEGORY_RDRAND, ZYDIS_CATEGORY_RDSEED, ZYDIS_CATEGORY_RDWRFSGS,
                             ZYDIS_CATEGORY_XSAVE, ZYDIS_CATEGORY_XSAVEOPT, ZYDIS_CATEGORY_RDPID,
                             ZYDIS_CATEGORY_AVX2GATHER}) &&
         !isOneOf(instruction_.mnemonic,
                  {ZYDIS_MNEMONIC_INT, ZYDIS_MNEMONIC_SYSENTER, ZYDIS_MNEMONIC_STD,
                   ZYDIS_MNEMONIC_XBEGIN, ZYDIS_MNEMONIC_XABORT, ZYDIS_MNEMONIC_XEND,
                   ZYDIS_MNEMONIC_LOOP, ZYDIS_MNEMONIC_LOOPE, ZYDIS_MNEMONIC_LOOPNE,
                   ZYDIS_MNEMONIC_JECXZ, ZYDIS_MNEMONIC_RDTSCP, ZYDIS_MNEMONIC_RDPMC});
}

std::uint64_t InstructionWriter::write(std::uint64_t code) {
  code_ = code;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder_, std::bit_cast<const void*>(code),
                                           ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction_,
                                           operands_.data())) ||
      !isSupported()) {
    pause(Exit::Unsupported, code);
    return 0;
  }
  const ZydisMnemonic mnemonic = instruction_.mnemonic;
  if (mnemonic == ZYDIS_MNEMONIC_PAUSE ||
      isOneOf(instruction_.meta.category, {ZYDIS_CATEGORY_NOP, ZYDIS_CATEGORY_WIDENOP,
                                           ZYDIS_CATEGORY_PREFETCH, ZYDIS_CATEGORY_PREFETCHWT1}))
    return next();
  if (writeControl())
    return 0;

  if (mnemonic == ZYDIS_MNEMONIC_CPUID)
    pause(Exit::Cpuid, code);
  else if (mnemonic == ZYDIS_MNEMONIC_RDTSC)
    pause(Exit::Timestamp, code);
  else if (mnemonic == ZYDIS_MNEMONIC_MFENCE || mnemonic == ZYDIS_MNEMONIC_SFENCE)
    pause(mnemonic == ZYDIS_MNEMONIC_MFENCE ? Exit::Fence : Exit::StoreFence, code);
  else if (instruction_.meta.category == ZYDIS_CATEGORY_STRINGOP)
    writeString();
  else if (!writeStack())
    writeOrdinary();
  // They trap, and what follows may not be code.
  return isOneOf(mnemonic, {ZYDIS_MNEMONIC_UD2, ZYDIS_MNEMONIC_HLT, ZYDIS_MNEMONIC_INT3}) ? 0
                                                                                          : next();
}

} // namespace lockgap::explore
