#include "pass/common/value_flow.h"

#include "pass/common/notes.h"
#include "pass/common/value_traits.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

constexpr size_t valuesFollowedHere = 48;
constexpr size_t valuesFollowedInFile = 160;
constexpr unsigned mostCallersFollowed = 12;

hash_code keyOf(const Value* pointer, unsigned depth) {
  constexpr unsigned deepest = 8;
  if (depth == deepest || !isa<GEPOperator, LoadInst, CastInst, CallInst>(pointer))
    return hash_value(pointer);
  const auto* step = dyn_cast<GEPOperator>(pointer);
  hash_code key = hash_value(step == nullptr ? nullptr : step->getSourceElementType());
  for (const Value* operand : cast<User>(pointer)->operand_values())
    key = hash_combine(key, keyOf(operand, depth + 1));
  return key;
}

/// Whether a function like printk() shows the pointer itself, and not what it leads to.
bool printsAddress(const CallBase& call, unsigned position) {
  const unsigned fixed = call.getFunctionType()->getNumParams();
  StringRef format;
  if (position < fixed || fixed == 0 ||
      !getConstantStringInfo(call.getArgOperand(fixed - 1), format))
    return false;
  for (unsigned argument = fixed; format.contains('%');) {
    format = format.split('%').second;
    if (format.consume_front("%"))
      continue;
    const StringRef flags = format.take_until(isAlpha);
    format = format.drop_front(flags.size());
    argument += flags.count('*');
    if (argument++ == position)
      return format.consume_front("p") && (format.empty() || !isAlpha(format.front()) ||
                                           StringRef("xKSse").contains(format.front()));
  }
  return false;
}

bool isDeadEnd(const BasicBlock* block) {
  constexpr unsigned blocksFollowed = 8;
  for (unsigned count = 0; count < blocksFollowed; ++count) {
    if (const BasicBlock* next = block->getSingleSuccessor())
      block = next;
  }
  return isa<UnreachableInst>(block->getTerminator());
}

/// BUG_ON() and the like choose nothing: one side is the end.
bool isAssertion(const Instruction& branch) {
  return isa<BranchInst>(branch) && any_of(successors(&branch), isDeadEnd);
}

/// Follows what was read from one place. Without a place, it follows any value.
class Walk {
public:
  Walk(const Function& function, const Value* place, Reach reach)
      : function_(function), place_(place), leavesFunction_(reach == Reach::File) {}

  Flow from(const Value& value) && {
    isPointer_ = value.getType()->isPointerTy();
    derived_.insert(&value);
    return finish();
  }

  Flow fromCopyIn(const AllocaInst& local) && {
    holders_.insert(&local);
    return finish();
  }

private:
  Flow finish() {
    size_t value = 0;
    size_t holder = 0;
    while (value < derived_.size() || holder < holders_.size()) {
      if (value + holder == (leavesFunction_ ? valuesFollowedInFile : valuesFollowedHere)) {
        flow_.traits.add(Trait::Used);
        break;
      }
      if (value < derived_.size()) {
        for (const Use& use : derived_[value++]->uses())
          visit(use, *cast<Instruction>(use.getUser()));
      } else {
        for (const Use& use : holders_[holder++]->uses())
          visitHolder(use, *cast<Instruction>(use.getUser()));
      }
    }
    return std::move(flow_);
  }

  [[nodiscard]] bool isThePointer(const Use& use) const {
    return isPointer_ && use->getType()->isPointerTy();
  }

  [[nodiscard]] const Argument* parameterFor(const Use& use, const CallBase& call) const {
    const Function* callee = call.getCalledFunction();
    return leavesFunction_ && callee != nullptr && !callee->isDeclaration() &&
                   use.getOperandNo() < callee->arg_size()
               ? callee->getArg(use.getOperandNo())
               : nullptr;
  }

  void enter(const CallBase& call) {
    entered_[call.getCalledFunction()].push_back(&call);
    if (returning_.contains(call.getCalledFunction()))
      derived_.insert(&call);
  }

  void visitHolder(const Use& use, const Instruction& user) {
    const auto* call = dyn_cast<CallBase>(&user);
    if (isa<GetElementPtrInst>(user)) {
      holders_.insert(&user);
    } else if (isa<LoadInst>(user)) {
      derived_.insert(&user);
    } else if (const Argument* parameter = call == nullptr ? nullptr : parameterFor(use, *call)) {
      holders_.insert(parameter);
      enter(*call);
    }
  }

  void visit(const Use& use, const Instruction& user) {
    Traits& traits = flow_.traits;
    if (Notebook::isMarker(user))
      return;
    if (isa<ICmpInst>(user) && isThePointer(use) && isa<ConstantPointerNull>(user.getOperand(1)))
      traits.add(Trait::NullChecked);
    if (isa<GetElementPtrInst>(user) && use.getOperandNo() != 0)
      traits.add(Trait::Indexes);
    flow_.divides |= user.isIntDivRem() && use.getOperandNo() == 1;

    if (isa<CastInst, BinaryOperator, CmpInst, PHINode, SelectInst, GetElementPtrInst>(user)) {
      derived_.insert(&user);
    } else if (isa<BranchInst, SwitchInst>(user)) {
      traits.add(Trait::Decides);
      if (user.getFunction() == &function_ && !isAssertion(user))
        flow_.branches.push_back(&user);
    } else if (const auto* store = dyn_cast<StoreInst>(&user);
               store != nullptr && use.getOperandNo() == 0) {
      visitStore(*store);
    } else if (const auto* call = dyn_cast<CallBase>(&user)) {
      visitCall(use, *call);
    } else if (isa<ReturnInst>(user) && leavesFunction_) {
      visitReturn(use, *user.getFunction());
    } else {
      traits.add(isThePointer(use) && isa<LoadInst, StoreInst>(user) ? Trait::Dereferenced
                                                                     : Trait::Used);
    }
  }

  void visitStore(const StoreInst& store) {
    const Value* target = store.getPointerOperand();
    if (place_ != nullptr && placeKey(target) == placeKey(place_)) {
      // `left -= part` builds on a fresh read, whatever `part` was made of.
      if (const LoadInst* fresh = loadUpdatedBy(store);
          fresh != nullptr && !derived_.contains(fresh)) {
        flow_.traits.add(Trait::Used);
        return;
      }
      flow_.traits.add(Trait::Rewritten);
      flow_.rewrites.push_back(&store);
      return;
    }
    // READ_ONCE() and its like pass the value through a volatile variable or a union.
    if (const auto* local = dyn_cast<AllocaInst>(target); local != nullptr && leavesFunction_)
      holders_.insert(local);
    flow_.traits.add(Trait::Copied);
  }

  void visitCall(const Use& use, const CallBase& call) {
    const knowledge::Table& known = knowledge::table();
    Traits& traits = flow_.traits;
    if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
        intrinsic != nullptr && call.doesNotAccessMemory()) {
      // __builtin_constant_p() does not evaluate its argument.
      if (intrinsic->getIntrinsicID() != Intrinsic::is_constant)
        derived_.insert(&call);
    } else if (calls(call, known.printers)) {
      traits.add(isThePointer(use) && !printsAddress(call, use.getOperandNo()) ? Trait::Dereferenced
                                                                               : Trait::Printed);
    } else if (isThePointer(use) && calls(call, known.freeingFunctions)) {
      traits.add(Trait::Freed);
    } else if (use->getType()->isIntegerTy() && calls(call, known.deviceWriters)) {
      traits.add(Trait::Used);
      traits.add(Trait::ToDevice);
    } else if (use->getType()->isIntegerTy() &&
               (isa<MemIntrinsic>(call) || calls(call, known.sizingFunctions))) {
      traits.add(Trait::Used);
      traits.add(Trait::Sizes);
    } else if (const Argument* parameter = parameterFor(use, call)) {
      derived_.insert(parameter);
      enter(call);
    } else {
      traits.add(isThePointer(use) ? Trait::Dereferenced : Trait::Used);
    }
  }

  /// A value that was passed down goes back to that call. Any other goes to every caller.
  void visitReturn(const Use& use, const Function& function) {
    returning_.insert(&function);
    if (const auto entered = entered_.find(&function); entered != entered_.end()) {
      derived_.insert(entered->second.begin(), entered->second.end());
      return;
    }
    if (!function.hasLocalLinkage() || function.hasAddressTaken() ||
        function.hasNUsesOrMore(mostCallersFollowed)) {
      const Value* result = isa<ZExtInst>(use) ? cast<ZExtInst>(use)->getOperand(0) : use.get();
      if (isThePointer(use))
        flow_.traits.add(Trait::Dereferenced);
      else
        flow_.traits.add(result->getType()->isIntegerTy(1) ? Trait::Decides : Trait::Used);
      return;
    }
    for (const User* call : function.users()) {
      if (isa<CallBase>(call))
        derived_.insert(call);
    }
  }

  const Function& function_;
  const Value* place_;
  bool leavesFunction_;
  bool isPointer_ = false;
  Flow flow_;
  SmallSetVector<const Value*, 16> derived_;
  /// The addresses of local variables that have a copy.
  SmallSetVector<const Value*, 4> holders_;
  SmallDenseMap<const Function*, SmallVector<const CallBase*, 2>> entered_;
  SmallPtrSet<const Function*, 4> returning_;
};

} // namespace

Flow flowOf(const LoadInst& load, Reach reach) {
  return Walk(*load.getFunction(), load.getPointerOperand(), reach).from(load);
}

Flow flowOf(const MemTransferInst& copy) {
  const auto* local = dyn_cast<AllocaInst>(getUnderlyingObject(copy.getRawDest()));
  return local == nullptr ? Flow()
                          : Walk(*copy.getFunction(), nullptr, Reach::File).fromCopyIn(*local);
}

hash_code placeKey(const Value* pointer) {
  return keyOf(pointer, 0);
}

bool calls(const CallBase& call, const knowledge::Names& functions) {
  const Function* callee = call.getCalledFunction();
  return callee != nullptr && knowledge::matchesAny(functions, callee->getName());
}

} // namespace lockgap::pass
