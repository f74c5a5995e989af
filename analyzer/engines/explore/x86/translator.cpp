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
  singleSteps_.clear();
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

bool Translator::findTarget(bool steps) {
  auto& blocks = steps ? singleSteps_ : blocks_;
  if (const auto known = blocks.find(cpu.target); known != blocks.end()) {
    cpu.resumeAt = known->second;
  } else {
    const std::uint8_t origin = classify_(cpu.target);
    if (origin == 0)
      return false;
    cpu.resumeAt = blocks[cpu.target] = translate(cpu.target, origin, steps);
  }
  if (steps)
    return true;
  if (lockgap_gate.link != 0)
    Assembler::point(std::exchange(lockgap_gate.link, 0), cpu.resumeAt);
  else
    lockgap_jumps[cpu.target % jumpTableSize] = {cpu.target, cpu.resumeAt};
  return true;
}

std::uint64_t Translator::translate(std::uint64_t start, std::uint8_t origin, bool steps) {
  if (assembler_.isNearlyFull())
    throw Error("the program runs more code than the 128 MB that there is room to translate",
                "Explore a smaller test of it.");
  const std::uint64_t block = assembler_.here();
  InstructionWriter writer(assembler_, sites_, origin, checksAccesses_, steps);
  if (checksAccesses_ && opaque_.contains(start))
    writer.pause(Exit::OpaqueFunction, start);
  std::uint64_t code = start;
  for (unsigned count = 0; code != 0 && count < (steps ? 1 : longestBlock); ++count) {
    instructions_.emplace_back(assembler_.here(), code);
    code = writer.write(code);
  }
  if (code != 0)
    writer.jumpTo(code);
  return block;
}

Cpu Translator::rewound(const Cpu& paused) const {
  Cpu before = paused;
  if (paused.resumeAt == 0)
    return before;
  const Site& site = sites_[paused.site];
  if (site.borrowed != 0)
    before.registers.at(site.borrowed - 1) = paused.borrowed;
  before.resumeAt = 0;
  before.target = site.code;
  return before;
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
