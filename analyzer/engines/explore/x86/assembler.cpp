#include "analyzer/engines/explore/x86/assembler.h"

#include "analyzer/base/support/error.h"

#include <cstring>
#include <sys/mman.h>

namespace lockgap::explore {
namespace {

constexpr size_t reserve = size_t{64} * 1024;
// Part of the program's own data, so that 32 bits reach from it to the gate.
alignas(4096) std::array<std::uint8_t, size_t{128} << 20U> buffer;

std::uint64_t addressOf(const void* pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}

ZydisEncoderRequest requestFor(ZydisMnemonic mnemonic, ZydisEncoderOperand first,
                               ZydisEncoderOperand second) {
  ZydisEncoderRequest request{};
  request.machine_mode = ZYDIS_MACHINE_MODE_LONG_64;
  request.mnemonic = mnemonic;
  request.operand_count = 2;
  request.operands[0] = first;
  request.operands[1] = second;
  return request;
}

ZydisEncoderOperand registerOperand(Register name, unsigned size = 8) {
  const ZydisRegisterClass kind = size == 8   ? ZYDIS_REGCLASS_GPR64
                                  : size == 4 ? ZYDIS_REGCLASS_GPR32
                                  : size == 2 ? ZYDIS_REGCLASS_GPR16
                                              : ZYDIS_REGCLASS_GPR8;
  return {.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg = {ZydisRegisterEncode(kind, name)}};
}

ZydisEncoderOperand memoryOperand(Register base, unsigned size) {
  return {.type = ZYDIS_OPERAND_TYPE_MEMORY,
          .mem = {.base = zydisName(base), .size = static_cast<ZyanU16>(size)}};
}

} // namespace

ZydisRegister zydisName(Register name) {
  return ZydisRegisterEncode(ZYDIS_REGCLASS_GPR64, name);
}

Assembler::Assembler() : next_(buffer.data()) {
  if (mprotect(buffer.data(), buffer.size(), PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    throw Error("this system does not let a program make code at run time",
                "Run lockgap explore where memory may be both writable and executable.");
}

bool Assembler::isNearlyFull() const {
  return next_ > buffer.end() - reserve;
}

bool Assembler::contains(std::uint64_t address) const {
  return address >= addressOf(buffer.data()) && address <= here();
}

void Assembler::clear() {
  next_ = buffer.data();
}

void Assembler::copy(std::span<const std::uint8_t> code) {
  std::memcpy(next_, code.data(), code.size());
  next_ += code.size();
}

bool Assembler::encode(const ZydisEncoderRequest& request) {
  ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
  const bool exists = ZYAN_SUCCESS(ZydisEncoderEncodeInstruction(&request, next_, &length));
  next_ += exists ? length : 0;
  return exists;
}

void Assembler::number32(std::uint32_t value) {
  std::memcpy(next_, &value, sizeof(value));
  next_ += sizeof(value);
}

void Assembler::withField(std::uint8_t opcode, Register other, const void* field) {
  bytes({static_cast<std::uint8_t>(other >= R8 ? 0x4c : 0x48), opcode,
         static_cast<std::uint8_t>(other % 8 * 8 + 5)});
  number32(addressOf(field) - (here() + 4));
}

void Assembler::save(Register from, const void* field) {
  withField(0x89, from, field);
}

void Assembler::restore(Register to, const void* field) {
  withField(0x8b, to, field);
}

void Assembler::set32(const void* field, std::uint32_t value) {
  bytes({0xc7, 0x05});
  number32(addressOf(field) - (here() + 8));
  number32(value);
}

void Assembler::set64(const void* field, std::uint64_t value) {
  if (value <= INT32_MAX) {
    bytes({0x48});
    set32(field, value);
    return;
  }
  set32(field, value);
  set32(static_cast<const std::uint32_t*>(field) + 1, value >> 32U);
}

void Assembler::move(Register to, std::uint64_t value) {
  bytes({static_cast<std::uint8_t>(to >= R8 ? 0x49 : 0x48),
         static_cast<std::uint8_t>(0xb8 + to % 8)});
  number32(value);
  number32(value >> 32U);
}

void Assembler::load(Register to, Register address, unsigned size) {
  encode(requestFor(size < 4 ? ZYDIS_MNEMONIC_MOVZX : ZYDIS_MNEMONIC_MOV,
                    registerOperand(to, std::max(size, 4U)), memoryOperand(address, size)));
}

void Assembler::store(Register address, Register from, unsigned size) {
  encode(requestFor(ZYDIS_MNEMONIC_MOV, memoryOperand(address, size), registerOperand(from, size)));
}

bool Assembler::loadAddress(Register to, ZydisRegister base, ZydisRegister index,
                            std::uint8_t scale, std::int64_t displacement) {
  const bool isNarrow = ZydisRegisterGetClass(base) == ZYDIS_REGCLASS_GPR32 ||
                        ZydisRegisterGetClass(index) == ZYDIS_REGCLASS_GPR32;
  const ZyanU16 size = isNarrow ? 4 : 8;
  return encode(requestFor(
      ZYDIS_MNEMONIC_LEA, registerOperand(to),
      {.type = ZYDIS_OPERAND_TYPE_MEMORY, .mem = {base, index, scale, displacement, size}}));
}

void Assembler::add(Register to, std::int32_t amount) {
  loadAddress(to, zydisName(to), ZYDIS_REGISTER_NONE, 0, amount);
}

void Assembler::call(void (*function)()) {
  bytes({0xe8});
  number32(reinterpret_cast<std::uint64_t>(function) - (here() + 4));
}

std::uint64_t Assembler::jump(std::uint64_t target) {
  bytes({0xe9});
  number32(target == 0 ? 0 : target - (here() + 4));
  return here() - 4;
}

std::uint64_t Assembler::jumpIf(std::uint8_t condition) {
  bytes({0x0f, static_cast<std::uint8_t>(0x80 + condition)});
  number32(0);
  return here() - 4;
}

std::uint64_t Assembler::jumpIfRcxIsZero() {
  // jrcxz reaches only 127 bytes, so it goes to a long jump that is otherwise stepped over.
  bytes({0xe3, 0x02, 0xeb, 0x05});
  return jump();
}

void Assembler::point(std::uint64_t distance, std::uint64_t target) {
  const auto value = static_cast<std::uint32_t>(target - (distance + 4));
  std::memcpy(&buffer[distance - addressOf(buffer.data())], &value, sizeof(value));
}

} // namespace lockgap::explore
