#include "pass/common/value_traits.h"

#include "pass/common/notes.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

const Value* withoutCasts(const Value* value) {
  while (const auto* cast = dyn_cast<CastInst>(value))
    value = cast->getOperand(0);
  return value;
}

/// The call may take a lock, and then the two are not one access.
bool hasCallBetween(const Instruction& first, const Instruction& last) {
  return std::any_of(first.getIterator(), last.getIterator(), [](const Instruction& between) {
    return isa<CallBase>(between) && !isa<IntrinsicInst>(between) && !Notebook::isMarker(between);
  });
}

} // namespace

const LoadInst* loadUpdatedBy(const StoreInst& store) {
  const Value* value = withoutCasts(store.getValueOperand());
  // A bit-field is two operations away from its load.
  for (int depth = 0; depth < 2 && isa<BinaryOperator>(value); ++depth) {
    value = withoutCasts(cast<BinaryOperator>(value)->getOperand(0));
    const auto* load = dyn_cast<LoadInst>(value);
    if (load != nullptr && load->getPointerOperand() == store.getPointerOperand() &&
        load->getParent() == store.getParent())
      return hasCallBetween(*load, store) ? nullptr : load;
  }
  return nullptr;
}

bool lowersCount(const StoreInst& store) {
  if (loadUpdatedBy(store) == nullptr)
    return false;
  const auto* change = cast<BinaryOperator>(withoutCasts(store.getValueOperand()));
  const auto* step = dyn_cast<ConstantInt>(change->getOperand(1));
  return change->getOpcode() == Instruction::Sub ||
         (change->getOpcode() == Instruction::Add && step != nullptr && step->isNegative());
}

bool raisesCountByOne(const StoreInst& store) {
  const auto* change = dyn_cast<BinaryOperator>(withoutCasts(store.getValueOperand()));
  if (change == nullptr || change->getOpcode() != Instruction::Add ||
      loadUpdatedBy(store) == nullptr)
    return false;
  const auto* step = dyn_cast<ConstantInt>(change->getOperand(1));
  return step != nullptr && step->isOne();
}

bool isComparedWithZero(const LoadInst& load) {
  const Value* value = &load;
  if (value->hasOneUse() && isa<CastInst>(value->user_back()))
    value = value->user_back();
  return any_of(value->users(), [](const User* user) {
    const auto* other = isa<ICmpInst>(user) ? dyn_cast<ConstantInt>(user->getOperand(1)) : nullptr;
    // `x < 1` and `x >= 1` ask the same of a count.
    const auto asksBelow = [&] {
      return ICmpInst::isLT(cast<ICmpInst>(user)->getPredicate()) ||
             ICmpInst::isGE(cast<ICmpInst>(user)->getPredicate());
    };
    return other != nullptr && (other->isZero() || (other->isOne() && asksBelow()));
  });
}

Traits traitsOfStore(const StoreInst& store) {
  const Value* value = withoutCasts(store.getValueOperand());
  if (isa<ConstantPointerNull>(value))
    return {Trait::StoresNull};
  if (const auto* constant = dyn_cast<ConstantInt>(value);
      constant && constant->getBitWidth() <= 64) {
    Traits traits;
    traits.storedConstants = {constant->getSExtValue()};
    return traits;
  }
  if (loadUpdatedBy(store) == nullptr)
    return {};
  const auto* change = cast<BinaryOperator>(value);
  const auto* step = dyn_cast<ConstantInt>(change->getOperand(1));
  if (change->isBitwiseLogicOp()) {
    Traits traits{Trait::SetsBits};
    if (step != nullptr && step->getBitWidth() <= 64 && change->getOpcode() != Instruction::Xor &&
        isa<LoadInst>(withoutCasts(change->getOperand(0))))
      traits.masks = {step->getSExtValue()};
    // A bit-field is cleared and then set, which for 0 and for all ones is just one of the two.
    using namespace PatternMatch;
    const APInt* kept = nullptr;
    const APInt* set = nullptr;
    if (match(change, m_Or(m_And(m_Load(m_Value()), m_APInt(kept)), m_APInt(set))) &&
        set->getBitWidth() <= 64 && (set->isZero() || *set == ~*kept))
      traits.masks = {(set->isZero() ? kept : set)->getSExtValue()};
    return traits;
  }
  const bool adds = change->getOpcode() == Instruction::Add;
  return {adds && (step == nullptr || !step->isNegative()) ? Trait::Counts : Trait::Updates};
}

} // namespace lockgap::pass
