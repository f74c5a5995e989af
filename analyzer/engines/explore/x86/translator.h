#pragma once

#include "analyzer/engines/explore/x86/assembler.h"
#include "analyzer/engines/explore/x86/site.h"

#include <functional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace lockgap::explore {

/// Copies a program's code block by block, with its addresses and jumps adjusted, so that it runs
/// natively but under control.
class Translator {
public:
  /// Gives the origin of the code at an address, or 0 if there is none.
  using Classify = std::function<std::uint8_t(std::uint64_t)>;

  explicit Translator(Classify classify);

  /// From now on, each access is shown to lockgap_must_stop_at_access() first. Forgets all code.
  void checkAccesses();
  /// Entering this function gives Exit::OpaqueFunction.
  void markOpaque(std::uint64_t function) { opaque_.insert(function); }

  /// Sets the gate's `resumeAt` from its `target`. False if there is no code there. With `steps`,
  /// it returns with Exit::Jump after one instruction.
  bool findTarget(bool steps);
  [[nodiscard]] const Site* sites() const { return sites_.data(); }
  /// The registers as the program had them on coming to the instruction at which they are paused.
  [[nodiscard]] Cpu rewound(const Cpu& paused) const;
  /// The instruction that some translated code stands for, or 0.
  [[nodiscard]] std::uint64_t originalOf(std::uint64_t translated) const;

private:
  void forget();
  std::uint64_t translate(std::uint64_t start, std::uint8_t origin, bool steps);

  Classify classify_;
  Assembler assembler_;
  bool checksAccesses_ = false;
  std::set<std::uint64_t> opaque_;
  std::unordered_map<std::uint64_t, std::uint64_t> blocks_;
  std::unordered_map<std::uint64_t, std::uint64_t> singleSteps_;
  std::vector<Site> sites_;
  /// Where each instruction's translation starts, and the instruction.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> instructions_;
};

std::string disassemble(std::uint64_t code);

} // namespace lockgap::explore
