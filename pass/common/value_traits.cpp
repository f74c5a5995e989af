#include "pass/common/value_traits.h"

#include "pass/common/notes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

constexpr size_t maxValuesFollowed = 48;

bool passesValueOn(const Instruction& user) {
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&user))
    return intrinsic->doesNotAccessMemory();
  return isa<CastInst, BinaryOperator, CmpInst, PHINode, SelectInst, GetElementPtrInst>(user);
}

bool isPrinter(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  return callee != nullptr &&
         (knowledge::matchesAny(knowledge::table().printers, callee->getName()));
}

bool leavesLoop(const Instruction& branch, const LoadInst& load, const LoopInfo& loops) {
  const Loop* loop = loops.getLoopFor(load.getParent());
  if (loop == nullptr || !loop->contains(&branch) || !loop->isLoopExiting(branch.getParent()))
    return false;
  // A loop that walks on to other memory does not wait for this value.
  const Value* address = load.getPointerOperand()->stripInBoundsConstantOffsets();
  while (const auto* step = dyn_cast<GetElementPtrInst>(address)) {
    if (!step->hasAllConstantIndices())
      return false;
    address = step->getPointerOperand();
  }
  return loop->isLoopInvariant(address);
}

Trait traitOfUse(const Use& use, const LoadInst& load) {
  const auto* user = cast<Instruction>(use.getUser());
  const bool isThePointer = load.getType()->isPointerTy() && use->getType()->isPointerTy();
  if (isa<BranchInst, SwitchInst>(user))
    return Trait::Decides;
  if (const auto* store = dyn_cast<StoreInst>(user); store != nullptr && use.getOperandNo() == 0)
    return Trait::Copied;
  if (const auto* call = dyn_cast<CallBase>(user); call != nullptr && isPrinter(*call))
    return Trait::Printed;
  if (isThePointer && isa<LoadInst, StoreInst, CallBase>(user))
    return Trait::Dereferenced;
  return Trait::Used;
}

bool testsForNull(const Instruction& user, const Value& value) {
  return isa<ICmpInst>(user) && value.getType()->isPointerTy() &&
         isa<ConstantPointerNull>(user.getOperand(1));
}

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

Traits traitsOfLoad(const LoadInst& load, const LoopInfo& loops) {
  Traits traits;
  SmallSetVector<const Value*, 16> derived;
  derived.insert(&load);
  for (size_t next = 0; next < derived.size(); ++next) {
    if (next == maxValuesFollowed) {
      traits.add(Trait::Used);
      break;
    }
    for (const Use& use : derived[next]->uses()) {
      const auto* user = cast<Instruction>(use.getUser());
      if (testsForNull(*user, *use))
        traits.add(Trait::NullChecked);
      // __builtin_constant_p() does not evaluate its argument.
      if (const auto* intrinsic = dyn_cast<IntrinsicInst>(user);
          intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::is_constant)
        continue;
      if (isa<GetElementPtrInst>(user) && use.getOperandNo() != 0)
        traits.add(Trait::Indexes);
      if (passesValueOn(*user)) {
        derived.insert(user);
        continue;
      }
      traits.add(traitOfUse(use, load));
      if (user->isTerminator() && leavesLoop(*user, load, loops))
        traits.add(Trait::EndsLoop);
    }
  }
  return traits;
}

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

bool isComparedWithZero(const LoadInst& load) {
  const Value* value = &load;
  if (value->hasOneUse() && isa<CastInst>(value->user_back()))
    value = value->user_back();
  return any_of(value->users(), [](const User* user) {
    const auto* other = isa<ICmpInst>(user) ? dyn_cast<ConstantInt>(user->getOperand(1)) : nullptr;
    return other != nullptr && other->isZero();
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
  if (cast<BinaryOperator>(value)->isBitwiseLogicOp())
    return {Trait::SetsBits};
  const bool adds = cast<BinaryOperator>(value)->getOpcode() == Instruction::Add;
  const auto* step = dyn_cast<ConstantInt>(cast<BinaryOperator>(value)->getOperand(1));
  return {adds && (step == nullptr || !step->isNegative()) ? Trait::Counts : Trait::Updates};
}

} // namespace lockgap::pass
