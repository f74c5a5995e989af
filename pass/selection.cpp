#include "pass/selection.h"

#include "pass/pointer_origins.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lockgap::pass {
using namespace llvm;
using knowledge::TypeKind;
using knowledge::Verb;
namespace {

using InstructionSet = SmallPtrSet<const Instruction*, 16>;

struct Place {
  const Value* base;
  std::int64_t offset;
  bool operator==(const Place&) const = default;
};

Place placeOf(const Marker& marker) {
  APInt offset(64, 0);
  const Value* base = marker.object()->stripAndAccumulateConstantOffsets(
      marker.call->getDataLayout(), offset, true);
  return {base, offset.getSExtValue()};
}

bool anyFrame(const Instruction& instruction, function_ref<bool(const DILocation&)> test) {
  for (const DILocation* frame = instruction.getDebugLoc(); frame; frame = frame->getInlinedAt()) {
    if (test(*frame))
      return true;
  }
  return false;
}

bool isInside(const Instruction& instruction, StringRef function) {
  return anyFrame(instruction, [&](const DILocation& frame) {
    return frame.getScope()->getSubprogram()->getName() == function;
  });
}

/// The row for a function says all that it does, so what was marked in its body would count twice.
bool isInsideKnownFunction(const Instruction& instruction, SourceFiles& files) {
  return anyFrame(instruction, [&](const DILocation& frame) {
    const DISubprogram* function = frame.getScope()->getSubprogram();
    const knowledge::CallRow* row =
        files.isKernelHeader(function) ? knowledge::findCall(function->getName()) : nullptr;
    return row != nullptr && !row->isAlsoAccess;
  });
}

/// objtool allows no calls between user_access_begin() and user_access_end().
InstructionSet userAccessRegions(Function& function) {
  InstructionSet open;
  SmallVector<const Instruction*> pending;
  for (const Instruction& instruction : instructions(function)) {
    if (isa<CallInst>(instruction) && isInside(instruction, "stac"))
      pending.push_back(&instruction);
  }
  while (!pending.empty()) {
    const Instruction* at = pending.pop_back_val();
    if ((isa<CallInst>(at) && isInside(*at, "clac")) || !open.insert(at).second)
      continue;
    if (!at->isTerminator())
      pending.push_back(at->getNextNode());
    else
      for (const BasicBlock* next : successors(at))
        pending.push_back(&next->front());
  }
  return open;
}

/// The call in the source that `name` was noted for is one of the inlined calls around `marker`.
bool wasPassedTo(const Marker& name, const Marker& marker) {
  const DILocation* call = name.call->getDebugLoc();
  return call != nullptr && anyFrame(*marker.call, [&](const DILocation& frame) {
           return frame.getLine() == call->getLine() && frame.getColumn() == call->getColumn() &&
                  frame.getScope() == call->getScope();
         });
}

/// Gives an access inside list_add(&x->node, &dev->list) the name that its caller knew.
void sharpenName(Marker& marker, const std::vector<Marker>& names) {
  const Place place = placeOf(marker);
  const Marker* best = nullptr;
  bool isExact = false;
  for (const Marker& name : names) {
    const Place start = placeOf(name);
    const auto size = static_cast<std::int64_t>(name.note.field.sizeInBytes);
    const bool covers = start.base == place.base && place.offset >= start.offset &&
                        place.offset < start.offset + std::max<std::int64_t>(size, 1);
    if (covers && (!isExact || name.note.field.sizeInBytes < best->note.field.sizeInBytes)) {
      best = &name;
      isExact = true;
    } else if (!isExact && wasPassedTo(name, marker)) {
      // A neighbour in the list, or an element of the bitmap. The list is passed last.
      best = &name;
    }
  }
  if (best == nullptr)
    return;
  marker.note.field = best->note.field;
  if (!isExact)
    marker.note.traits.insert("nearby");
}

const DISubprogram* accessingFunction(const Marker& marker, SourceFiles& files) {
  const DISubprogram* function = nullptr;
  anyFrame(*marker.call, [&](const DILocation& frame) {
    function = frame.getScope()->getSubprogram();
    return !files.isKernelHeader(function);
  });
  return function;
}

/// Whether checking `later` could find nothing that checking `earlier` does not.
bool makesRedundant(const Marker& earlier, const Marker& later, SourceFiles& files) {
  const bool earlierWrites = (earlier.note.flags & LOCKGAP_SITE_WRITE) != 0;
  return placeOf(earlier) == placeOf(later) && earlier.amount() == later.amount() &&
         earlier.note.field.name() == later.note.field.name() &&
         (earlier.note.flags == later.note.flags ||
          (earlierWrites && earlier.note.flags == (later.note.flags | LOCKGAP_SITE_WRITE))) &&
         accessingFunction(earlier, files) == accessingFunction(later, files);
}

/// Finds the accesses that repeat one before them with nothing in between.
InstructionSet findRepeats(Function& function, std::vector<Marker>& markers, SourceFiles& files) {
  DenseMap<const Instruction*, Marker*> accesses;
  for (Marker& marker : markers) {
    if (marker.note.kind == Note::Kind::Access)
      accesses[marker.call] = &marker;
  }
  InstructionSet repeats;
  DenseMap<const BasicBlock*, SmallVector<Marker*>> doneAtEnd;
  for (const BasicBlock* block : ReversePostOrderTraversal<const Function*>(&function)) {
    SmallVector<Marker*> done = doneAtEnd.lookup(block->getSinglePredecessor());
    for (const Instruction& instruction : *block) {
      Marker* access = accesses.lookup(&instruction);
      if (access == nullptr) {
        if (separatesAccesses(instruction))
          done.clear();
        continue;
      }
      const auto* earlier =
          find_if(done, [&](const Marker* old) { return makesRedundant(*old, *access, files); });
      if (earlier == done.end()) {
        done.push_back(access);
        continue;
      }
      Traits& traits = (*earlier)->note.traits;
      traits.insert(access->note.traits.begin(), access->note.traits.end());
      traits.insert("repeated");
      repeats.insert(&instruction);
    }
    doneAtEnd[block] = std::move(done);
  }
  return repeats;
}

void eraseIf(std::vector<Marker>& markers, function_ref<bool(const Marker&)> unwanted) {
  SmallVector<WeakTrackingVH> operands;
  std::erase_if(markers, [&](const Marker& marker) {
    if (!unwanted(marker))
      return false;
    operands.append(marker.call->arg_begin(), marker.call->arg_end());
    marker.call->eraseFromParent();
    return true;
  });
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(operands);
}

bool isPrivateLocal(const Marker& marker, ArrayRef<AllocaInst*> shared) {
  const Value* origin = getUnderlyingObject(marker.object(), 0);
  return marker.note.kind != Note::Kind::Effect && isa<AllocaInst>(origin) &&
         !is_contained(shared, origin);
}

bool cannotRace(const Marker& marker) {
  const TypeKind kind = marker.note.field.kind;
  return marker.note.kind == Note::Kind::Access &&
         (kind == TypeKind::Unshared || kind == TypeKind::Lock || isNeverShared(marker.object()));
}

/// Whether instrumented code may run before it returns, and so need this call in its path.
bool mayCallBack(const CallBase& call) {
  if (call.isInlineAsm() || isa<IntrinsicInst>(call) || Notebook::isMarker(call))
    return false;
  const Function* callee = call.getCalledFunction();
  const knowledge::CallRow* row =
      callee == nullptr ? nullptr : knowledge::findCall(callee->getName());
  return row == nullptr || !callee->isDeclaration() ||
         none_of(row->effects, [](const knowledge::Effect& effect) {
           return effect.verb == Verb::Lock || effect.verb == Verb::Unlock;
         });
}

} // namespace

bool separatesAccesses(const Instruction& instruction) {
  return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction);
}

bool dropPrivateLocalMarkers(Function& function, const Notebook& notebook) {
  std::vector<Marker> markers = notebook.markersOf(function);
  const size_t before = markers.size();
  const auto shared = sharedLocals(function, markers);
  eraseIf(markers, [&](const Marker& marker) { return isPrivateLocal(marker, shared); });
  return markers.size() != before;
}

Selection selectHooks(Function& function, Notebook& notebook) {
  Selection selection;
  std::vector<Marker>& markers = selection.markers;
  markers = notebook.markersOf(function);

  std::vector<Marker> names;
  copy_if(markers, std::back_inserter(names),
          [](const Marker& marker) { return marker.note.kind == Note::Kind::Name; });
  for (Marker& marker : markers) {
    if (marker.note.field.isVague &&
        (marker.note.kind == Note::Kind::Access || marker.is(Verb::Lock)))
      sharpenName(marker, names);
  }

  selection.sharedLocals = sharedLocals(function, markers);
  const InstructionSet userAccess = userAccessRegions(function);
  eraseIf(markers, [&](const Marker& marker) {
    return marker.note.kind == Note::Kind::Name || cannotRace(marker) ||
           isPrivateLocal(marker, selection.sharedLocals) || userAccess.contains(marker.call) ||
           isInsideKnownFunction(*marker.call, notebook.files);
  });

  const Publications publications(function, markers);
  for (Marker& marker : markers) {
    if (marker.note.kind != Note::Kind::Access)
      continue;
    marker.note.flags |= (isOnStack(marker.object()) ? LOCKGAP_SITE_LOCAL : 0) |
                         (publications.follows(marker) ? LOCKGAP_SITE_PUBLISHED : 0);
    if (isPerCpu(marker.object()))
      marker.note.traits.insert("per_cpu");
  }
  const InstructionSet repeats = findRepeats(function, markers, notebook.files);
  eraseIf(markers, [&](const Marker& marker) { return repeats.contains(marker.call); });

  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<CallBase>(&instruction); call != nullptr && mayCallBack(*call))
      selection.calls.push_back(call);
  }
  return selection;
}

} // namespace lockgap::pass
