#include "pass/instrument/hooks.h"

#include "pass/common/object_values.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

/// The name of a hook, which the compiler checks against the ABI header.
#define LOCKGAP_HOOK(hook) (static_cast<void>(decltype(&(hook)){}), #hook)

namespace lockgap::pass {
using namespace llvm;
using knowledge::Verb;

bool coreMayCall(const Function& function) {
  return !function.hasLocalLinkage() || function.hasAddressTaken();
}

CallInst* Hooks::call(StringRef hook, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> parameters;
  for (const Value* argument : arguments)
    parameters.push_back(argument->getType());
  FunctionCallee callee = builder_.GetInsertBlock()->getModule()->getOrInsertFunction(
      hook, FunctionType::get(result, parameters, false));
  auto* function = cast<Function>(callee.getCallee());
  function->setDoesNotThrow();
  function->setDSOLocal(true);
  return builder_.CreateCall(callee, arguments);
}

void Hooks::tell(StringRef hook, ArrayRef<Value*> arguments) {
  SmallVector<Value*> all{context_};
  all.append(arguments.begin(), arguments.end());
  call(hook, builder_.getVoidTy(), all);
}

Value* Hooks::field(Value* base, size_t offset) {
  return builder_.CreatePtrAdd(base, builder_.getInt64(offset));
}

Value* Hooks::byteAt(Value* base, size_t offset) {
  return builder_.CreateLoad(builder_.getInt8Ty(), field(base, offset));
}

void Hooks::onlyIf(Value* notZero) {
  builder_.SetInsertPoint(
      SplitBlockAndInsertIfThen(builder_.CreateIsNotNull(notZero), builder_.GetInsertPoint(), false,
                                MDBuilder(builder_.getContext()).createUnlikelyBranchWeights()));
}

void Hooks::enter(Function& function) {
  const bool isCallback = coreMayCall(function);
  Constant* site = sites_.addFunction(function);
  if (!isCallback) {
    context_ = call(LOCKGAP_HOOK(__lockgap_enter), builder_.getPtrTy(), {site});
    return;
  }
  Value* caller = builder_.CreateIntrinsic(Intrinsic::returnaddress, {}, {builder_.getInt32(0)});
  SmallVector<Value*> arguments{sites_.addCallback(function, site), asWord(caller, builder_)};
  for (unsigned position = 0; position < LOCKGAP_MODEL_ARGUMENTS; ++position)
    arguments.push_back(position < function.arg_size() ? asWord(function.getArg(position), builder_)
                                                       : builder_.getInt64(0));
  context_ = call(LOCKGAP_HOOK(__lockgap_enter_callback), builder_.getPtrTy(), arguments);
}

void Hooks::exit() {
  tell(LOCKGAP_HOOK(__lockgap_exit), {});
}

void Hooks::noteCall(const Call& call) {
  builder_.CreateStore(sites_.addCall(call), field(context_, offsetof(lockgap_context, call)));
}

void Hooks::check(ArrayRef<const Marker*> accesses) {
  SmallVector<Constant*> sites;
  for (const Marker* access : accesses)
    sites.push_back(sites_.addAccess(*access, sites.size()));

  Value* count = field(context_, offsetof(lockgap_context, accesses));
  builder_.CreateStore(builder_.CreateAdd(builder_.CreateLoad(builder_.getInt64Ty(), count),
                                          builder_.getInt64(accesses.size())),
                       count);
  Value* budget = builder_.CreateOr(byteAt(sites.front(), offsetof(lockgap_site, budget)),
                                    byteAt(context_, offsetof(lockgap_context, budget)));
  onlyIf(budget);

  for (const auto& [access, site] : zip(accesses, sites)) {
    // Adding the offset here keeps the address out of a register on the fast path.
    const Place place = placeOf(*access);
    tell(LOCKGAP_HOOK(__lockgap_access),
         {site, builder_.CreateAdd(asWord(place.base, builder_), builder_.getInt64(place.offset)),
          access->amount()});
  }
}

void Hooks::announce(Value* object, Value* size) {
  tell(LOCKGAP_HOOK(__lockgap_new), {asWord(object, builder_), size});
}

void Hooks::setFlagBit(std::uint64_t nameKey, bool writes) {
  const unsigned bit = nameKey % (LOCKGAP_FLAG_BITS / 2) * 2 + (writes ? 1 : 0);
  // A whole word: reading one back just after a narrower store would stall the processor.
  Value* word =
      field(context_, offsetof(lockgap_context, flags) + bit / 64 * sizeof(std::uint64_t));
  builder_.CreateStore(
      builder_.CreateOr(builder_.CreateLoad(builder_.getInt64Ty(), word), 1ULL << bit % 64), word);
}

Value* Hooks::keyOf(const knowledge::Effect& effect, Operands operands) {
  constexpr unsigned bitNumberShift = 48;
  Value* key = asWord(operands.object, builder_);
  if (!effect.object.salt().empty())
    key = builder_.CreateXor(key, keyOfName(effect.object.salt()));
  if (effect.amount.root != knowledge::Object::Root::None)
    key = builder_.CreateXor(key, builder_.CreateShl(operands.amount, bitNumberShift));
  if (const auto* always = dyn_cast<ConstantInt>(operands.condition); always && always->isOne())
    return key;
  return builder_.CreateSelect(operands.condition, key, builder_.getInt64(LOCKGAP_KEY_NONE));
}

Value* Hooks::publishedMark(StringRef name) {
  Module& module = *builder_.GetInsertBlock()->getModule();
  auto* marks = cast<GlobalVariable>(
      module.getOrInsertGlobal(LOCKGAP_HOOK(__lockgap_published),
                               ArrayType::get(builder_.getInt8Ty(), LOCKGAP_PUBLISHED_NAMES)));
  marks->setDSOLocal(true);
  return field(marks, keyOfName(name) % LOCKGAP_PUBLISHED_NAMES);
}

void Hooks::applyEvent(const Note& note, Value* key) {
  const knowledge::Effect& effect = note.effect;
  if (effect.is(LOCKGAP_FETCH)) {
    onlyIf(builder_.CreateAnd(byteAt(context_, offsetof(lockgap_context, own_locks)),
                              byteAt(publishedMark(note.field.name()), 0)));
  } else if (effect.is(LOCKGAP_PUBLISH)) {
    onlyIf(byteAt(context_, offsetof(lockgap_context, own_locks)));
    builder_.CreateStore(builder_.getInt8(UINT8_MAX), publishedMark(note.field.name()));
  } else if (effect.touchesFlag()) {
    if (const auto* name = dyn_cast<ConstantInt>(key)) {
      setFlagBit(name->getZExtValue(), effect.event == LOCKGAP_WRITE_FLAG);
      return;
    }
    onlyIf(byteAt(context_, offsetof(lockgap_context, own_locks)));
  }
  tell(LOCKGAP_HOOK(__lockgap_event), {builder_.getInt64(effect.event), key});
}

void Hooks::apply(const Note& note, Operands operands, const DILocation* position) {
  const knowledge::Effect& effect = note.effect;
  switch (effect.verb) {
  case Verb::Lock:
    tell(LOCKGAP_HOOK(__lockgap_lock),
         {sites_.addLock(note, operands.amount, position), keyOf(effect, operands)});
    break;
  case Verb::Unlock:
    tell(LOCKGAP_HOOK(__lockgap_unlock), {keyOf(effect, operands)});
    break;
  case Verb::Release:
    tell(LOCKGAP_HOOK(__lockgap_release), {keyOf(effect, operands)});
    break;
  case Verb::Acquire:
    tell(LOCKGAP_HOOK(__lockgap_acquire), {keyOf(effect, operands)});
    break;
  case Verb::Event:
    applyEvent(note, keyOf(effect, operands));
    break;
  case Verb::Allocate:
    announce(operands.object, operands.amount);
    break;
  case Verb::Read:
  case Verb::Write:
    // Marked as accesses, so they never get here.
    break;
  }
}

} // namespace lockgap::pass
