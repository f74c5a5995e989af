#include "pass/summarize/values.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

namespace lockgap::pass {
using namespace llvm;
using summary::Index;
namespace {

constexpr unsigned maxDepth = 12;
/// A switch with more cases says nothing about its default.
constexpr unsigned maxExcludedCases = 16;

unsigned bitsOf(const Type& type) {
  if (type.isPointerTy())
    return 64;
  return type.isIntegerTy() && type.getIntegerBitWidth() <= 64 ? type.getIntegerBitWidth() : 0;
}

/// The kernel is built to let NULL be dereferenced, so LLVM does not assume this.
bool isNeverNull(const Value* pointer) {
  if (const auto* step = dyn_cast<GEPOperator>(pointer))
    return step->getSourceElementType()->isAggregateType() && !step->hasAllZeroIndices();
  return isa<GlobalVariable, AllocaInst>(pointer);
}

} // namespace

Values::Values(summary::Function& function, AliasGraph& aliases, const BlockNumbers& blocks)
    : values_(function.values), aliases_(aliases), blocks_(blocks) {
  values_.emplace_back();
}

void Values::trustRepeatedLoads(const Function& source) {
  stored_.emplace();
  for (const Instruction& instruction : instructions(source)) {
    if (const auto* store = dyn_cast<StoreInst>(&instruction))
      stored_->insert(aliases_.locationOf(store->getPointerOperand()));
  }
}

Index Values::add(summary::Value value) {
  const std::array<std::uint64_t, 6> key{
      static_cast<unsigned>(value.kind), value.bits, value.a, value.b, value.c, value.number};
  const auto [entry, added] = computed_.try_emplace(key, values_.size());
  if (added)
    values_.push_back(value);
  return entry->second;
}

Index Values::constant(std::uint64_t number, unsigned bits) {
  return add({.kind = Kind::Constant, .bits = static_cast<std::uint8_t>(bits), .number = number});
}

Index Values::combine(Kind kind, unsigned bits, Index a, Index b, Index c) {
  return add({.kind = kind,
              .bits = static_cast<std::uint8_t>(bits),
              .block = std::max({values_[a].block, values_[b].block, values_[c].block}),
              .a = a,
              .b = b,
              .c = c});
}

Index Values::negation(Index truth) {
  return combine(Kind::Xor, 1, truth, constant(1, 1));
}

Index Values::compare(const ICmpInst& comparison, unsigned depth) {
  if (comparison.isEquality() && isNeverNull(comparison.getOperand(0)) &&
      isa<ConstantPointerNull>(comparison.getOperand(1)))
    return constant(comparison.getPredicate() == CmpInst::ICMP_NE ? 1 : 0, 1);

  Index a = of(comparison.getOperand(0), depth);
  Index b = of(comparison.getOperand(1), depth);
  if (a == 0 || b == 0)
    return 0;
  CmpInst::Predicate predicate = comparison.getPredicate();
  const bool isNegated = predicate == CmpInst::ICMP_NE || CmpInst::isNonStrictPredicate(predicate);
  if (isNegated)
    predicate = CmpInst::getInversePredicate(predicate);
  if (ICmpInst::isGT(predicate) || (comparison.isEquality() && values_[a].kind == Kind::Constant))
    std::swap(a, b);

  Kind kind = comparison.isSigned() ? Kind::SignedLess : Kind::UnsignedLess;
  if (comparison.isEquality())
    kind = Kind::Equal;
  const Index truth = combine(kind, 1, a, b);
  return isNegated ? negation(truth) : truth;
}

Index Values::compute(const Instruction& instruction, unsigned bits, unsigned depth) {
  static const std::map<unsigned, Kind> kinds = {
      {Instruction::And, Kind::And},         {Instruction::Or, Kind::Or},
      {Instruction::Xor, Kind::Xor},         {Instruction::Add, Kind::Add},
      {Instruction::Sub, Kind::Subtract},    {Instruction::ZExt, Kind::ZeroExtend},
      {Instruction::SExt, Kind::SignExtend}, {Instruction::Trunc, Kind::Truncate},
      {Instruction::Select, Kind::Select}};
  if (const auto* comparison = dyn_cast<ICmpInst>(&instruction))
    return compare(*comparison, depth);
  if (isa<PtrToIntInst, IntToPtrInst, FreezeInst>(instruction))
    return bitsOf(*instruction.getOperand(0)->getType()) == bits
               ? of(instruction.getOperand(0), depth)
               : 0;

  const auto kind = kinds.find(instruction.getOpcode());
  if (kind == kinds.end())
    return 0;
  std::array<Index, 3> operands{};
  for (const Use& operand : instruction.operands()) {
    operands.at(operand.getOperandNo()) = of(operand, depth);
    if (operands.at(operand.getOperandNo()) == 0)
      return 0;
  }
  return combine(kind->second, bits, operands[0], operands[1], operands[2]);
}

Index Values::leaf(const Value& value, unsigned bits) {
  summary::Value leaf{.bits = static_cast<std::uint8_t>(bits),
                      .isPointer = value.getType()->isPointerTy()};
  if (const auto* parameter = dyn_cast<Argument>(&value)) {
    leaf.kind = Kind::Parameter;
    leaf.number = parameter->getArgNo();
  } else if (const auto* instruction = dyn_cast<Instruction>(&value)) {
    leaf.block = blocks_.lookup(instruction->getParent());
  }
  if (const auto* phi = dyn_cast<PHINode>(&value)) {
    leaf.kind = Kind::Phi;
    phis_.push_back(phi);
  }
  if (const auto* load = dyn_cast<LoadInst>(&value); load && stored_ && !load->isVolatile()) {
    const AliasGraph::Location location = aliases_.locationOf(load->getPointerOperand());
    if (std::get<0>(location) != 0 && !stored_->contains(location) &&
        !isa<AllocaInst>(load->getPointerOperand()->stripInBoundsOffsets())) {
      const auto [entry, added] = loaded_.try_emplace({location, bits}, values_.size());
      if (!added)
        return entry->second;
    }
  }
  values_.push_back(leaf);
  return values_.size() - 1;
}

Index Values::of(const Value* value, unsigned depth) {
  value = value->stripPointerCasts();
  const unsigned bits = bitsOf(*value->getType());
  if (bits == 0)
    return 0;
  if (const Index known = known_.lookup(value))
    return known;

  Index index = 0;
  if (const auto* number = dyn_cast<ConstantInt>(value))
    index = constant(number->getZExtValue(), bits);
  else if (isa<ConstantPointerNull>(value))
    index = constant(0, bits);
  else if (const auto* error = dyn_cast<ConstantExpr>(value);
           error != nullptr && error->getOpcode() == Instruction::IntToPtr &&
           bitsOf(*error->getOperand(0)->getType()) == bits)
    index = of(error->getOperand(0), depth);
  else if (const auto* instruction = dyn_cast<Instruction>(value); instruction && depth < maxDepth)
    index = compute(*instruction, bits, depth + 1);
  if (index == 0)
    index = leaf(*value, bits);
  return known_[value] = index;
}

Index Values::conditionOf(const Instruction& terminator, unsigned successor) {
  if (const auto* branch = dyn_cast<BranchInst>(&terminator); branch && branch->isConditional()) {
    const Index truth = of(branch->getCondition());
    return successor == 0 ? truth : negation(truth);
  }
  const auto* choice = dyn_cast<SwitchInst>(&terminator);
  if (choice == nullptr || of(choice->getCondition()) == 0)
    return 0;
  const auto isCase = [&](const ConstantInt* label) {
    const Index chosen = of(choice->getCondition());
    return combine(Kind::Equal, 1, chosen, of(label));
  };
  if (successor != 0)
    return isCase((choice->case_begin() + (successor - 1))->getCaseValue());
  if (choice->getNumCases() > maxExcludedCases)
    return 0;
  Index noCase = 0;
  for (const auto& each : choice->cases()) {
    const Index notThis = negation(isCase(each.getCaseValue()));
    noCase = noCase == 0 ? notThis : combine(Kind::And, 1, noCase, notThis);
  }
  return noCase;
}

} // namespace lockgap::pass
