#pragma once

#include "analyzer/engines/explore/x86/gate.h"

#include <Zydis/Zydis.h>

#include <initializer_list>
#include <span>

namespace lockgap::explore {

/// Writes machine code into a buffer that lies within reach of the gate. None of these changes a
/// flag.
class Assembler {
public:
  Assembler();

  [[nodiscard]] std::uint64_t here() const { return reinterpret_cast<std::uint64_t>(next_); }
  [[nodiscard]] bool isNearlyFull() const;
  [[nodiscard]] bool contains(std::uint64_t address) const;
  void clear();

  void bytes(std::initializer_list<std::uint8_t> code) { copy(code); }
  void copy(std::span<const std::uint8_t> code);
  /// False if there is no such instruction.
  bool encode(const ZydisEncoderRequest& request);

  // To and from a field of the gate.
  void save(Register from, const void* field);
  void restore(Register to, const void* field);
  void set32(const void* field, std::uint32_t value);
  void set64(const void* field, std::uint64_t value);

  void move(Register to, std::uint64_t value);
  /// Of 1, 2, 4 or 8 bytes. A narrow load fills the rest of the register with zeros.
  void load(Register to, Register address, unsigned size = 8);
  void store(Register address, Register from, unsigned size = 8);
  /// False if there is no such address.
  bool loadAddress(Register to, ZydisRegister base, ZydisRegister index, std::uint8_t scale,
                   std::int64_t displacement);
  void add(Register to, std::int32_t amount);

  void call(void (*function)());
  /// Each returns where its distance is, for point().
  std::uint64_t jump(std::uint64_t target = 0);
  std::uint64_t jumpIf(std::uint8_t condition);
  std::uint64_t jumpIfRcxIsZero();
  static void point(std::uint64_t distance, std::uint64_t target);

private:
  void number32(std::uint32_t value);
  void withField(std::uint8_t opcode, Register other, const void* field);

  std::uint8_t* next_ = nullptr;
};

ZydisRegister zydisName(Register name);

} // namespace lockgap::explore
