#pragma once

#include "analyzer/engines/explore/x86/gate.h"

#include <optional>

namespace lockgap::explore {

/// A bit for each general register, then for each vector register, the flags, and all others.
using RegisterSet = std::uint64_t;
inline constexpr unsigned firstVectorBit = 16;
inline constexpr RegisterSet flagsBit = RegisterSet{1} << 32U;
inline constexpr RegisterSet otherRegistersBit = RegisterSet{1} << 33U;

constexpr RegisterSet bitOf(Register name) {
  return RegisterSet{1} << name;
}

/// Where an instruction's results come from. Each may depend on all that it reads.
struct DataFlow {
  struct Operand {
    std::optional<Register> base;
    std::optional<Register> index;
    std::uint8_t scale = 0;
    bool isThreadLocal = false;
    std::uint64_t displacement = 0;
    unsigned size = 0;

    [[nodiscard]] std::uint64_t addressIn(const Cpu& state) const;
    [[nodiscard]] RegisterSet registers() const {
      return (base ? bitOf(*base) : 0) | (index ? bitOf(*index) : 0);
    }
  };

  /// For a result of 32 bits or more that is its first term, or their sum or difference. A
  /// comparison is a subtraction that writes only the flags.
  enum class Arithmetic : std::uint8_t { Other, Add, Subtract };
  struct Term {
    std::optional<Register> name;
    /// It is what `load` reads.
    bool isMemory = false;
    std::uint64_t constant = 0;
  };

  Arithmetic arithmetic = Arithmetic::Other;
  std::array<Term, 2> terms{};
  /// Without the stack pointer.
  RegisterSet reads = 0;
  RegisterSet writes = 0;
  std::optional<Operand> load;
  std::optional<Operand> store;
  /// What it reads says where the program goes on.
  bool jumps = false;
  bool returns = false;
  bool isSystemCall = false;
  /// Its operands are the first of as many as rcx says.
  bool repeats = false;

  static DataFlow at(std::uint64_t code);
};

/// Those in which two states differ.
RegisterSet differingRegisters(const Cpu& a, const Cpu& b);

} // namespace lockgap::explore
