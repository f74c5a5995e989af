#include "pass/common/marking.h"

#include "pass/common/assembly.h"
#include "pass/common/cursors.h"
#include "pass/common/field_names.h"
#include "pass/common/load_uses.h"
#include "pass/common/object_values.h"
#include "pass/common/pointer_origins.h"
#include "pass/common/value_flow.h"
#include "pass/common/wait_loops.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace lockgap::pass {
using namespace llvm;
using knowledge::Audience;
using knowledge::Effect;
using knowledge::TypeKind;
using knowledge::Verb;
namespace {

class FunctionMarker {
public:
  FunctionMarker(Function& function, Notebook& notebook)
      : notebook_(notebook), layout_(function.getDataLayout()), builder_(function.getContext()),
        dominators_(function), uses_(function, dominators_), waits_(function),
        isDriverCode_(!notebook.files.belongsToKernel(function)) {}

  void mark(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    if (auto* load = dyn_cast<LoadInst>(&instruction))
      markLoad(*load);
    else if (auto* store = dyn_cast<StoreInst>(&instruction))
      markStore(*store);
    else if (auto* copy = dyn_cast<MemIntrinsic>(&instruction))
      markCopy(*copy);
    else if (auto* call = dyn_cast<CallInst>(&instruction); call != nullptr && call->isInlineAsm())
      markAssembly(*call);
    else if (call != nullptr && !isa<IntrinsicInst>(call))
      markCall(*call);
  }

  /// The load of `x += n` is covered by the store's marker. Stores are seen first to find those.
  void noteUpdate(const StoreInst& store) { updated_.insert(loadUpdatedBy(store)); }

private:
  Field fieldOf(const Value* pointer, Extent extent) {
    return fieldBehind(notebook_.types, pointer, extent, layout_);
  }

  void markAccess(Value* pointer, Value* size, Note note) {
    if (note.field.kind == TypeKind::Unshared || note.field.kind == TypeKind::Lock ||
        isNeverShared(pointer))
      return;
    if (note.field.isBitField)
      note.traits.add(Trait::BitField);
    if (!notebook_.cursors.empty() && comesFromCursor(*pointer, notebook_, layout_))
      note.traits.add(Trait::AtCursor);
    if (!notebook_.isForScan && isAtUnknownOffset(pointer))
      note.traits.add(Trait::Nearby);
    notebook_.mark(builder_, std::move(note), {pointer, size, nullptr});
  }

  void markEffect(const Effect& effect, Operands operands) {
    Note note = Note::of(effect);
    if (effect.verb == Verb::Lock && operands.object->getType()->isPointerTy())
      note.field = lockBehind(notebook_.types, operands.object, layout_);
    notebook_.mark(builder_, std::move(note), operands);
  }

  void markOrdering(Verb verb, Value* location) {
    if (!isNeverShared(location))
      markEffect(Effect{verb}, {location, nullptr, nullptr});
  }

  /// By name and not by address, which would cost a fresh clock for each entry of a ring. The
  /// runtime still tells the flags of two locks apart.
  void markFlag(lockgap_event event, const Value* pointer, const Field& field) {
    if (!isNeverShared(pointer) && !isOnStack(pointer))
      markEffect(knowledge::event(event),
                 {builder_.getInt64(keyOfName(field.name())), nullptr, nullptr});
  }

  /// Under a lock, whoever loads the pointer `key` from this field comes after whoever stored it.
  /// For a count, `key` is its address.
  void markPassing(lockgap_event event, const Field& field, Value* key,
                   Value* condition = nullptr) {
    Note note = Note::of(knowledge::event(event));
    note.field = field;
    notebook_.mark(builder_, std::move(note), {key, nullptr, condition});
  }

  /// A pointer to an object, in a struct or a global of the driver's own. A cursor only moves
  /// along.
  bool passesPointer(const Value* place, const Value& value, const Field& field) {
    return !notebook_.isForScan && isDriverCode_ && value.getType()->isPointerTy() &&
           !isa<Constant>(value) && !field.isVague && !field.isLink &&
           !notebook_.files.isKernelHeader(field.ownerType) &&
           !notebook_.cursors.contains(field.name()) && !isNeverShared(place) && !isOnStack(place);
  }

  /// It is taken under a lock, and may be given back without one. That lets the next taker in.
  [[nodiscard]] bool isBusyFlag(const Value* place, const Field& field) const {
    return notebook_.busyFlags.contains(field.name()) && !isNeverShared(place) && !isOnStack(place);
  }

  /// Whoever finds that there are users comes after the first, who has set things up for them all.
  Value* keyOfFirstUser(Value* count) { return builder_.CreatePtrAdd(count, builder_.getInt64(1)); }

  void markFetch(LoadInst& load, const Field& field) {
    Value* place = load.getPointerOperand();
    if (passesPointer(place, load, field)) {
      moveAfter(load);
      markPassing(LOCKGAP_FETCH, field, &load);
    } else if (notebook_.counts.contains(field.name()) && isComparedWithZero(load)) {
      moveAfter(load);
      markPassing(LOCKGAP_FETCH, field, place, builder_.CreateIsNull(&load));
      if (!notebook_.isForScan && notebook_.userCounts.contains(field.name()))
        markPassing(LOCKGAP_FETCH, field, keyOfFirstUser(place), builder_.CreateIsNotNull(&load));
    } else if (isBusyFlag(place, field)) {
      moveAfter(load);
      markPassing(LOCKGAP_FIND_FREE, field, place, builder_.CreateIsNull(&load));
    }
  }

  void markPublication(StoreInst& store, const Note& note) {
    Value* place = store.getPointerOperand();
    Value* value = store.getValueOperand();
    if (passesPointer(place, *value, note.field)) {
      markPassing(LOCKGAP_PUBLISH, note.field, value);
    } else if (notebook_.counts.contains(note.field.name()) && lowersCount(store)) {
      markPassing(LOCKGAP_PUBLISH, note.field, place);
      // The one who drops the last reference looks at the new value without loading it.
      markPassing(LOCKGAP_FETCH, note.field, place, builder_.CreateIsNull(value));
    } else if (!notebook_.isForScan && notebook_.userCounts.contains(note.field.name()) &&
               raisesCountByOne(store)) {
      markPassing(LOCKGAP_PUBLISH, note.field, keyOfFirstUser(place),
                  builder_.CreateICmpEQ(value, ConstantInt::get(value->getType(), 1)));
    } else if (const auto* constant = dyn_cast<Constant>(value);
               constant != nullptr && constant->isNullValue() && isBusyFlag(place, note.field)) {
      markOrdering(Verb::Release, place);
    }
  }

  void moveAfter(Instruction& instruction) {
    builder_.SetInsertPoint(instruction.getNextNode());
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
  }

  void markBuffer(Instruction& pointer) {
    if (notebook_.isForScan || !pointer.getType()->isPointerTy())
      return;
    const IRBuilder<>::InsertPointGuard guard(builder_);
    moveAfter(pointer);
    Note note;
    note.kind = Note::Kind::Buffer;
    notebook_.mark(builder_, std::move(note), {&pointer, nullptr, nullptr});
  }

  Note noteForScalar(const Instruction& access, Value* pointer, Type* type) {
    Note note;
    note.bits = bitsUsedBy(access);
    note.field = fieldOf(pointer, note.bits);
    // The same shifts and masks may be the driver's own, on an ordinary field.
    if (!note.field.isBitField)
      note.field = fieldOf(pointer, {0, layout_.getTypeStoreSizeInBits(type)});
    note.flags = access.isVolatile() ? LOCKGAP_SITE_MARKED : 0;
    return note;
  }

  /// A bit-field is loaded with its neighbours, but only a write to its own bytes changes it.
  void markRead(Value* pointer, Type* type, Note note) {
    Value* size = sizeOf(type);
    if (note.field.isBitField && !notebook_.isForScan) {
      const std::uint64_t first = note.bits.offset / 8;
      size = builder_.getInt64(divideCeil(note.bits.offset + note.bits.size, 8) - first);
      pointer = builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), pointer, first);
    }
    markAccess(pointer, size, std::move(note));
  }

  /// An atomic_t is embedded as a list's node is, but holds no pointer.
  static void noteLink(Note& note, const Type& type) {
    if (note.field.isLink)
      note.traits.add(type.isPointerTy() ? Trait::Link : Trait::Aggregate);
  }

  Value* sizeOf(Type* type) { return builder_.getInt64(layout_.getTypeStoreSize(type)); }

  void markLoad(LoadInst& load) {
    const Traits here = flowOf(load, Reach::Function).traits;
    if (updated_.contains(&load) || here.empty())
      return;
    Value* pointer = load.getPointerOperand();
    Note note = noteForScalar(load, pointer, load.getType());
    const bool isBuffer =
        knowledge::matchesAny(knowledge::table().unsharedBuffers, note.field.name());
    if (isBuffer)
      load.setMetadata(unsharedBufferMetadata, MDNode::get(load.getContext(), {}));
    if (knowledge::matchesAny(knowledge::table().cpuNumbers, note.field.name()))
      load.setMetadata(cpuNumberMetadata, MDNode::get(load.getContext(), {}));
    note.traits = uses_.of(load);
    noteLink(note, *load.getType());
    note.steers = here.has(Trait::Decides) || here.has(Trait::Indexes);
    if (waits_.isInCondition(load))
      note.traits.add(Trait::Awaited);
    // It may be another file that sets the flag. If none does, this orders nothing.
    if (here.has(Trait::Decides) &&
        (notebook_.stateFlags.contains(note.field.name()) ||
         (note.field.hasFewValues && isDriverCode_ && !notebook_.isForScan)))
      markFlag(LOCKGAP_READ_FLAG, pointer, note.field);
    const bool findsNode = isDriverCode_ && note.traits.has(Trait::Link);
    const Field field = note.field;
    markRead(pointer, load.getType(), std::move(note));
    markFetch(load, field);
    if (isBuffer)
      markBuffer(load);
    if (findsNode) {
      moveAfter(load);
      markEffect(knowledge::event(LOCKGAP_READ_FLAG), {&load, nullptr, nullptr});
    }

    // What rcu_dereference() comes to: the address orders the accesses made through it.
    if (load.isVolatile() && load.getType()->isPointerTy() && isDriverCode_) {
      moveAfter(load);
      markOrdering(Verb::Acquire, pointer);
    }
  }

  void markStore(StoreInst& store) {
    Type* type = store.getValueOperand()->getType();
    Note note = noteForScalar(store, store.getPointerOperand(), type);
    note.flags |= LOCKGAP_SITE_WRITE;
    note.traits = uses_.of(store);
    noteLink(note, *type);
    if (notebook_.stateFlags.contains(note.field.name()))
      markFlag(LOCKGAP_WRITE_FLAG, store.getPointerOperand(), note.field);
    markPublication(store, note);
    markAccess(store.getPointerOperand(), sizeOf(type), std::move(note));
  }

  Note noteForRange(Value* pointer, Value* size, bool writes) {
    const auto* known = dyn_cast<ConstantInt>(size);
    Note note;
    note.field = fieldOf(pointer, {0, known == nullptr ? 0 : known->getZExtValue() * 8});
    note.flags = writes ? LOCKGAP_SITE_WRITE : 0;
    note.traits = writes ? Traits{Trait::Bulk} : Traits{Trait::Copied, Trait::Aggregate};
    return note;
  }

  void markCopy(MemIntrinsic& copy) {
    Note written = noteForRange(copy.getRawDest(), copy.getLength(), true);
    // Without lock debugging, spin_lock_init() is an assignment.
    if (written.field.kind == TypeKind::Lock && !isNeverShared(copy.getRawDest()))
      markEffect(knowledge::event(LOCKGAP_INIT_LOCK), {copy.getRawDest(), nullptr, nullptr});
    markAccess(copy.getRawDest(), copy.getLength(), std::move(written));
    if (auto* transfer = dyn_cast<MemTransferInst>(&copy)) {
      Note read = noteForRange(transfer->getRawSource(), copy.getLength(), false);
      read.traits.merge(flowOf(*transfer).traits);
      markAccess(transfer->getRawSource(), copy.getLength(), std::move(read));
    }
  }

  void markAssembly(CallInst& call) {
    const std::optional<AssemblyAccess> access = accessOfAssembly(call);
    if (!access)
      return;
    Note note;
    note.field = fieldOf(access->pointer, {0, layout_.getTypeStoreSizeInBits(access->type)});
    // __set_bit() and its kind promise nothing.
    note.flags = (access->writes ? LOCKGAP_SITE_WRITE : 0) |
                 (access->isAtomic || !access->writes ? LOCKGAP_SITE_MARKED : 0);
    if (access->updates)
      note.traits.add(Trait::Updates);
    // As the old value that xchg() returns is.
    if (!access->writes || (access->updates && !call.use_empty()))
      note.traits.add(Trait::Used);
    markAccess(access->pointer, sizeOf(access->type), std::move(note));
    if (access->orders) {
      markOrdering(Verb::Release, access->pointer);
      moveAfter(call);
      markOrdering(Verb::Acquire, access->pointer);
    }
  }

  void markCall(CallInst& call) {
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr) {
      markNames(call);
      return;
    }
    if (!callee->isDeclaration() || !notebook_.files.belongsToKernel(*callee) ||
        notebook_.isForScan)
      markNames(call);
    if (knowledge::matchesAny(knowledge::table().unsharedResults, callee->getName()))
      markBuffer(call);
    const knowledge::CallRule* rule = knowledge::findCall(callee->getName());
    const bool isKernels = notebook_.files.belongsToKernel(*callee) ||
                           (notebook_.isForScan && callee->isDeclaration());
    if (rule == nullptr && callee->isDeclaration() && isDriverCode_ && !notebook_.isForScan)
      markHandOvers(call, *callee);
    if (rule == nullptr || !isKernels || (rule->keepsBody && !isDriverCode_))
      return;

    Instruction* next = call.getNextNode();
    for (const Effect& effect : rule->effects) {
      if (effect.audience == (notebook_.isForScan ? Audience::Run : Audience::Scan))
        continue;
      CallValues values{SmallVector<Value*>(call.args()), nullptr};
      builder_.SetInsertPoint(effect.precedesCall() ? &call : next);
      if (!effect.precedesCall() && !call.getType()->isVoidTy())
        values.result = &call;
      if (effect.is(LOCKGAP_WOKEN) && !values.arguments.empty())
        values.arguments[0] = WaitLoops::moveToEnd(call, dominators_, builder_);
      builder_.SetCurrentDebugLocation(call.getDebugLoc());

      const std::optional<Operands> operands =
          operandsOf(effect, values, notebook_.types, builder_);
      if (!operands)
        continue;
      if (effect.verb != Verb::Read && effect.verb != Verb::Write) {
        markEffect(effect, *operands);
        continue;
      }
      Note note = noteForRange(operands->object, operands->amount, effect.verb == Verb::Write);
      if (knowledge::matchesAny(knowledge::table().freeingFunctions, callee->getName()))
        note.traits.add(Trait::Frees);
      markAccess(operands->object, operands->amount, std::move(note));
    }
  }

  /// A function that has no rule, and is given a request, may start it or end it.
  void markHandOvers(CallInst& call, const Function& callee) {
    const DISubprogram* declaration = callee.getSubprogram();
    if (declaration == nullptr || declaration->getType() == nullptr)
      return;
    for (const auto [argument, type] :
         zip(call.args(), drop_begin(declaration->getType()->getTypeArray()))) {
      const auto* pointer = dyn_cast_or_null<DIDerivedType>(bareType(type));
      // What a function takes as const, it only looks at.
      const auto* record =
          pointer == nullptr ? nullptr : dyn_cast_or_null<DICompositeType>(pointer->getBaseType());
      if (record != nullptr && argument->getType()->isPointerTy() &&
          knowledge::matchesAny(knowledge::table().requestTypes, record->getName()))
        markOrdering(Verb::Release, argument);
    }
  }

  void markNames(CallInst& call) {
    for (Value* argument : call.args()) {
      if (!argument->getType()->isPointerTy() || isa<Argument, LoadInst>(argument) ||
          isOnStack(argument) || isNeverShared(argument))
        continue;
      Note note;
      note.kind = Note::Kind::Name;
      note.field = fieldOf(argument, {});
      if (!note.field.isVague)
        notebook_.mark(builder_, std::move(note), {argument, nullptr, nullptr});
    }
  }

  Notebook& notebook_;
  const DataLayout& layout_;
  IRBuilder<> builder_;
  DominatorTree dominators_;
  LoadUses uses_;
  WaitLoops waits_;
  bool isDriverCode_;
  SmallPtrSet<const LoadInst*, 16> updated_;
};

} // namespace

void promoteLocals(Function& function) {
  SmallVector<AllocaInst*> locals;
  for (Instruction& instruction : function.getEntryBlock()) {
    if (auto* local = dyn_cast<AllocaInst>(&instruction); local && isAllocaPromotable(local))
      locals.push_back(local);
  }
  DominatorTree dominators(function);
  PromoteMemToReg(locals, dominators);
}

void markFunction(Function& function, Notebook& notebook) {
  FunctionMarker marker(function, notebook);
  SmallVector<Instruction*, 0> original;
  for (Instruction& instruction : instructions(function)) {
    original.push_back(&instruction);
    if (const auto* store = dyn_cast<StoreInst>(&instruction))
      marker.noteUpdate(*store);
  }
  for (Instruction* instruction : original)
    marker.mark(*instruction);
}

} // namespace lockgap::pass
