#pragma once

#include <cstdint>

namespace lockgap::explore {

/// A place in translated code that accesses memory, or that returns to its runner.
struct Site {
  std::uint64_t code = 0;
  std::uint16_t size = 0;
  bool reads = false;
  bool writes = false;
  bool isLocked = false;
  bool isExchange = false;
  bool isReturn = false;
  /// For `bts` and its kind: the register whose value may lead beyond the operand, plus one.
  std::uint8_t bitRegister = 0;
  /// The register that holds the address meanwhile, plus one.
  std::uint8_t borrowed = 0;
  /// For an exchange: the register that has what it compares memory with, or puts there, plus one.
  std::uint8_t valueRegister = 0;
  bool compares = false;
  /// What the translator's user said of the code around it.
  std::uint8_t origin = 0;
};

} // namespace lockgap::explore
