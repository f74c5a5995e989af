#include "analyzer/engines/explore/x86/translator.h"

#include "analyzer/base/support/error.h"
#include "analyzer/engines/explore/x86/instruction_writer.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace lockgap::explore {
namespace {

constexpr unsigned longestBlock = 64;

} // namespace

Translator::Translator(Classify classify) : classify_(std::move(classify)) {
  forget();
}

void Translator::forget() {
  assembler_.clear();
  blocks_.clear();
  sites_.clear();
  instructions_.clear();
  // No code is at the last address. At 0 there is none either, but programs do jump there.
  lockgap_jumps.fill({~std::uint64_t{0}, reinterpret_cast<std::uint64_t>(&lockgap_leave)});
  lockgap_gate.link = 0;
}

void Translator::checkAccesses() {
  checksAccesses_ = true;
  forget();
}

bool Translator::findTarget() {
  if (const auto known = blocks_.find(cpu.target); known != blocks_.end()) {
    cpu.resumeAt = known->second;
  } else {
    const std::uint8_t origin = classify_(cpu.target);
    if (origin == 0)
      return false;
    cpu.resumeAt = blocks_[cpu.target] = translate(cpu.target, origin);
  }
  if (lockgap_gate.link != 0)
    Assembler::point(std::exchange(lockgap_gate.link, 0), cpu.resumeAt);
  else
    lockgap_jumps[cpu.target % jumpTableSize] = {cpu.target, cpu.resumeAt};
  return true;
}

std::uint64_t Translator::translate(std::uint64_t start, std::uint8_t origin) {
  if (assembler_.isNearlyFull())
    throw Error("the program runs more code than the 128 MB that there is room to translate",
                "Explore a smaller test of it.");
  const std::uint64_t block = assembler_.here();
  InstructionWriter writer(assembler_, sites_, origin, checksAccesses_);
  if (checksAccesses_ && opaque_.contains(start))
    writer.pause(Exit::OpaqueFunction, start);
  std::uint64_t code = start;
  for (unsigned count = 0; code != 0 && count < longestBlock; ++count) {
    instructions_.emplace_back(assembler_.here(), code);
    code = writer.write(code);
  }
  if (code != 0)
    writer.jumpTo(code);
  return block;
}

std::uint64_t Translator::originalOf(std::uint64_t translated) const {
  const auto after =
      std::ranges::upper_bound(instructions_, std::pair(translated, ~std::uint64_t{0}));
  return assembler_.contains(translated) && after != instructions_.begin()
             ? std::prev(after)->second
             : 0;
}

std::string disassemble(std::uint64_t code) {
  ZydisDisassembledInstruction instruction;
  const bool isValid = ZYAN_SUCCESS(
      ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, code, std::bit_cast<const void*>(code),
                            ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction));
  return isValid ? instruction.text : "(invalid)";
}

} // namespace lockgap::explore
