#include "pass/instrument/hooks.h"

#include "pass/common/hook_calls.h"
#include "pass/common/object_values.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace lockgap::pass {
using namespace llvm;
using knowledge::Verb;
namespace {

/// Null if it has none of its own.
const char* hookOfEvent(lockgap_event event) {
  switch (event) {
  case LOCKGAP_POST:
    return LOCKGAP_HOOK(__lockgap_post);
  case LOCKGAP_RUN_SERIAL:
    return LOCKGAP_HOOK(__lockgap_run_serial);
  case LOCKGAP_END_RUN:
    return LOCKGAP_HOOK(__lockgap_end_run);
  case LOCKGAP_RELEASE_ON_RETURN:
    return LOCKGAP_HOOK(__lockgap_release_on_return);
  case LOCKGAP_PUBLISH:
    return LOCKGAP_HOOK(__lockgap_publish);
  case LOCKGAP_FETCH:
    return LOCKGAP_HOOK(__lockgap_fetch);
  default:
    return nullptr;
  }
}

/// The same, for a release or an acquire.
const char* hookOfKey(Verb verb, const Value* key) {
  const auto* known = dyn_cast<ConstantInt>(key);
  const bool releases = verb == Verb::Release;
  if (known != nullptr && known->equalsInt(LOCKGAP_KEY_FENCE))
    return releases ? LOCKGAP_HOOK(__lockgap_release_fence) : LOCKGAP_HOOK(__lockgap_acquire_fence);
  if (known != nullptr && known->equalsInt(LOCKGAP_KEY_DEVICE))
    return releases ? LOCKGAP_HOOK(__lockgap_release_device)
                    : LOCKGAP_HOOK(__lockgap_acquire_device);
  if (known != nullptr && known->equalsInt(LOCKGAP_KEY_REPLY) && !releases)
    return LOCKGAP_HOOK(__lockgap_acquire_reply);
  return nullptr;
}

const char* hookOfLock(const knowledge::Effect& effect) {
  const bool isPlain = effect.conditions.empty() && effect.object.steps.empty() &&
                       effect.object.root == knowledge::Object::Root::Argument &&
                       (effect.lockFlags & (LOCKGAP_LOCK_TOKEN | LOCKGAP_LOCK_OPTIONAL)) == 0;
  return isPlain ? LOCKGAP_HOOK(__lockgap_lock) : LOCKGAP_HOOK(__lockgap_try_lock);
}

} // namespace

bool coreMayCall(const Function& function) {
  return !function.hasLocalLinkage() || function.hasAddressTaken();
}

void Hooks::tell(StringRef hook, ArrayRef<Value*> arguments) {
  SmallVector<Value*> all{context_};
  all.append(arguments.begin(), arguments.end());
  callHook(builder_, hook, builder_.getVoidTy(), all);
}

Value* Hooks::field(Value* base, size_t offset) {
  return builder_.CreatePtrAdd(base, builder_.getInt64(offset));
}

Value* Hooks::byteAt(Value* base, size_t offset) {
  return builder_.CreateLoad(builder_.getInt8Ty(), field(base, offset));
}

void Hooks::enterModel(Function& model) {
  context_ = model.getArg(LOCKGAP_MODEL_ARGUMENTS);
  isInModel_ = true;
}

void Hooks::enter(Function& function) {
  isInModel_ = false;
  signature_ = builder_.CreateAlloca(builder_.getInt64Ty());
  const bool isCallback = coreMayCall(function);
  Constant* site = sites_.addFunction(function);
  if (!isCallback) {
    context_ = callHook(builder_, LOCKGAP_HOOK(__lockgap_enter), builder_.getPtrTy(), {site});
    return;
  }
  SmallVector<Value*> arguments;
  for (unsigned position = 0; position < LOCKGAP_MODEL_ARGUMENTS; ++position)
    arguments.push_back(position < function.arg_size() ? asWord(function.getArg(position), builder_)
                                                       : builder_.getInt64(0));
  Value* caller = builder_.CreateIntrinsic(Intrinsic::returnaddress, {}, {builder_.getInt32(0)});
  arguments.append({sites_.addCallback(function, site), asWord(caller, builder_)});
  context_ =
      callHook(builder_, LOCKGAP_HOOK(__lockgap_enter_callback), builder_.getPtrTy(), arguments);
}

void Hooks::exit(const Function& function) {
  if (coreMayCall(function)) {
    tell(LOCKGAP_HOOK(__lockgap_exit), {});
    return;
  }
  Value* depth = field(context_, offsetof(lockgap_context, depth));
  builder_.CreateStore(
      builder_.CreateSub(builder_.CreateLoad(builder_.getInt32Ty(), depth), builder_.getInt32(1)),
      depth);
  emitOnlyIf(builder_, byteAt(context_, offsetof(lockgap_context, budget)));
  tell(LOCKGAP_HOOK(__lockgap_left), {});
}

void Hooks::finish(Function& function) {
  DominatorTree dominators(function);
  SmallVector<WeakTrackingVH> loads;
  // Only a call can change the signature, so from one to the next it stays in a register.
  for (Instruction& instruction : instructions(function)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call == nullptr || call->isInlineAsm() || call->isMustTailCall() ||
        isa<IntrinsicInst>(call) || (call != context_ && !dominators.dominates(context_, call)))
      continue;
    builder_.SetInsertPoint(instruction.getNextNode());
    loads.emplace_back(builder_.CreateLoad(builder_.getInt64Ty(),
                                           field(context_, offsetof(lockgap_context, signature))));
    builder_.CreateStore(loads.back(), signature_);
  }
  PromoteMemToReg({signature_}, dominators);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(loads);
}

void Hooks::noteCall(const Call& call) {
  builder_.CreateStore(sites_.addCall(call), field(context_, offsetof(lockgap_context, call)));
}

/// Whether the context's signature is in one of a site's masks.
Value* Hooks::matches(Constant* site, size_t maskOffset) {
  Type* word = builder_.getInt64Ty();
  Value* signature = builder_.CreateLoad(word, signature_);
  return builder_.CreateIsNotNull(
      builder_.CreateAnd(builder_.CreateLoad(word, field(site, maskOffset)), signature));
}

/// Whether any of them is in the site's window. Null if none can be at more than one address.
Value* Hooks::reachesWindow(Constant* site, ArrayRef<const Marker*> accesses) {
  Type* hash = builder_.getInt32Ty();
  SmallDenseMap<Value*, Value*> baseDistances;
  Value* nearest = nullptr;
  for (const Marker* access : accesses) {
    const Place place = placeOf(*access);
    if (isa<Constant>(place.base) || (access->note.flags & LOCKGAP_SITE_LOCAL) != 0)
      continue;
    Value*& base = baseDistances[place.base];
    if (base == nullptr)
      base = builder_.CreateSub(
          builder_.CreateMul(builder_.CreateTrunc(asWord(place.base, builder_), hash),
                             builder_.getInt32(LOCKGAP_ADDRESS_FACTOR)),
          builder_.CreateLoad(hash, field(site, offsetof(lockgap_site, from))));
    Value* distance = builder_.CreateAdd(
        base, builder_.getInt32(static_cast<std::uint32_t>(place.offset) * LOCKGAP_ADDRESS_FACTOR));
    nearest = nearest == nullptr
                  ? distance
                  : builder_.CreateBinaryIntrinsic(Intrinsic::umin, nearest, distance);
  }
  if (nearest == nullptr)
    return nullptr;
  return builder_.CreateICmpULE(
      nearest, builder_.CreateLoad(hash, field(site, offsetof(lockgap_site, span))));
}

void Hooks::count(size_t accesses) {
  if (accesses == 0)
    return;
  Value* total = field(context_, offsetof(lockgap_context, accesses));
  builder_.CreateStore(builder_.CreateAdd(builder_.CreateLoad(builder_.getInt64Ty(), total),
                                          builder_.getInt64(accesses)),
                       total);
}

void Hooks::check(ArrayRef<const Marker*> accesses) {
  SmallVector<Constant*> sites;
  for (const Marker* access : accesses)
    sites.push_back(sites_.addAccess(*access, sites.size()));

  emitOnlyIf(builder_, matches(sites.front(), offsetof(lockgap_site, gate)));
  if (Value* isInWindow = reachesWindow(sites.front(), accesses))
    emitOnlyIf(builder_,
               builder_.CreateOr(isInWindow, matches(sites.front(), offsetof(lockgap_site, open))));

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
  const unsigned bit = nameKey / LOCKGAP_FLAG_WORDS % LOCKGAP_FLAGS_PER_WORD * 2 + (writes ? 1 : 0);
  // A whole word: reading one back just after a narrower store would stall the processor.
  Value* word = field(context_, offsetof(lockgap_context, flags) +
                                    nameKey % LOCKGAP_FLAG_WORDS * sizeof(std::uint64_t));
  builder_.CreateStore(
      builder_.CreateOr(builder_.CreateLoad(builder_.getInt64Ty(), word), 1ULL << bit), word);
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
  Value* marks = hookBytes(module, LOCKGAP_HOOK(__lockgap_published), LOCKGAP_PUBLISHED_NAMES);
  return field(marks, keyOfName(name) % LOCKGAP_PUBLISHED_NAMES);
}

void Hooks::applyEvent(const Note& note, Operands operands) {
  const knowledge::Effect& effect = note.effect;
  if (effect.is(LOCKGAP_FETCH)) {
    if (!isa<Constant>(operands.condition))
      emitOnlyIf(builder_, std::exchange(operands.condition, builder_.getTrue()));
    emitOnlyIf(builder_, byteAt(publishedMark(note.field.name()), 0));
    emitOnlyIf(builder_, byteAt(context_, offsetof(lockgap_context, own_locks)));
  } else if (effect.is(LOCKGAP_PUBLISH)) {
    emitOnlyIf(builder_, byteAt(context_, offsetof(lockgap_context, own_locks)));
    builder_.CreateStore(builder_.getInt8(UINT8_MAX), publishedMark(note.field.name()));
  } else if (effect.touchesFlag()) {
    if (const auto* name = dyn_cast<ConstantInt>(keyOf(effect, operands))) {
      setFlagBit(name->getZExtValue(), effect.event == LOCKGAP_WRITE_FLAG);
      return;
    }
    emitOnlyIf(builder_, byteAt(context_, offsetof(lockgap_context, own_locks)));
  }
  Value* key = keyOf(effect, operands);
  if (const char* hook = hookOfEvent(effect.event))
    tell(hook, {key});
  else
    tell(LOCKGAP_HOOK(__lockgap_event), {builder_.getInt64(effect.event), key});
}

void Hooks::applyOrdering(Verb verb, Value* key) {
  if (const char* hook = hookOfKey(verb, key))
    tell(hook, {});
  else
    tell(verb == Verb::Release ? LOCKGAP_HOOK(__lockgap_release) : LOCKGAP_HOOK(__lockgap_acquire),
         {key});
}

void Hooks::apply(const Note& note, Operands operands, const DILocation* position) {
  const knowledge::Effect& effect = note.effect;
  switch (effect.verb) {
  case Verb::Lock:
    tell(isInModel_ ? LOCKGAP_HOOK(__lockgap_hold) : hookOfLock(effect),
         {sites_.addLock(note, operands.amount, position), keyOf(effect, operands)});
    break;
  case Verb::Unlock:
    tell(LOCKGAP_HOOK(__lockgap_unlock), {keyOf(effect, operands)});
    break;
  case Verb::Release:
  case Verb::Acquire:
    applyOrdering(effect.verb, keyOf(effect, operands));
    break;
  case Verb::Event:
    applyEvent(note, operands);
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
