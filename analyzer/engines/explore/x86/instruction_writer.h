#pragma once

#include "analyzer/engines/explore/x86/translator.h"

namespace lockgap::explore {

/// Translates the instructions of one block. Each memory operand becomes a borrowed register, whose
/// value the runner may replace in order to give the instruction other bytes than memory has.
class InstructionWriter {
public:
  /// With `steps`, every jump returns to the runner.
  InstructionWriter(Assembler& assembler, std::vector<Site>& sites, std::uint8_t origin,
                    bool checks, bool steps);

  /// Returns the address of the next instruction, or 0 if this one ends the block.
  std::uint64_t write(std::uint64_t code);
  void jumpTo(std::uint64_t target);
  /// Returns to the runner, which may come back to what follows.
  void pause(Exit exit, std::uint64_t code);

private:
  using Memory = ZydisDecodedOperandMem;

  [[nodiscard]] bool isSupported() const;
  [[nodiscard]] Register unusedRegister() const;
  [[nodiscard]] std::span<const ZydisDecodedOperand> operands() const {
    return std::span(operands_).first(instruction_.operand_count);
  }
  [[nodiscard]] std::uint64_t next() const { return code_ + instruction_.length; }

  bool writeControl();
  bool writeStack();
  void writeString();
  void writeOrdinary();
  void writeBranch();
  void writeIndirect();

  void callRunner(void (*function)(), Site site);
  void leave(Exit exit, std::uint64_t target);
  void beginAccess(const Memory& memory, Site site);
  void endAccess();
  void loadInto(const void* field, const Memory& memory, Site site);
  void pushFrom(const std::function<void()>& fillRax);
  void pop(Register to);

  Assembler& out_;
  std::vector<Site>& sites_;
  std::uint8_t origin_;
  bool checks_;
  bool steps_;
  ZydisDecoder decoder_{};
  std::uint64_t code_ = 0;
  ZydisDecodedInstruction instruction_{};
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands_{};
  Register borrowed_ = Rsi;
};

} // namespace lockgap::explore
