#include "pass/instrument/selection.h"

#include "pass/common/caller_names.h"
#include "pass/common/pointer_origins.h"
#include "pass/common/private_locals.h"
#include "pass/instrument/ring_steps.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lockgap::pass {
using namespace llvm;
using knowledge::TypeKind;
using knowledge::Verb;
namespace {

using InstructionSet = SmallPtrSet<const Instruction*, 16>;

bool isInside(const Instruction& instruction, StringRef function) {
  return anyFrame(instruction, [&](const DILocation& frame) {
    return frame.getScope()->getSubprogram()->getName() == function;
  });
}

/// The rule for a function says all that it does, so what was marked in its body would count twice.
bool isInsideKnownFunction(const Instruction& instruction, SourceFiles& files) {
  return anyFrame(instruction, [&](const DILocation& frame) {
    const DISubprogram* function = frame.getScope()->getSubprogram();
    const knowledge::CallRule* rule =
        files.isKernelHeader(function) ? knowledge::findCall(function->getName()) : nullptr;
    return rule != nullptr && !rule->keepsBody;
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
  const AccessMap map(markers);
  InstructionSet repeats;
  DenseMap<const BasicBlock*, SmallVector<Marker*>> doneAtEnd;
  for (const BasicBlock* block : ReversePostOrderTraversal<const Function*>(&function)) {
    SmallVector<Marker*> done = doneAtEnd.lookup(block->getSinglePredecessor());
    for (const Instruction& instruction : *block) {
      if (map.separates(instruction))
        done.clear();
      const std::optional<size_t> index = map.accessAt(instruction);
      if (!index)
        continue;
      Marker* access = &markers[*index];
      const auto* earlier =
          find_if(done, [&](const Marker* old) { return makesRedundant(*old, *access, files); });
      if (earlier == done.end()) {
        done.push_back(access);
        continue;
      }
      Traits& traits = (*earlier)->note.traits;
      traits.merge(access->note.traits);
      traits.add(Trait::Repeated);
      repeats.insert(&instruction);
    }
    doneAtEnd[block] = std::move(done);
  }
  return repeats;
}

bool cannotRace(const Marker& marker, const Buffers& buffers) {
  const TypeKind kind = marker.note.field.kind;
  return marker.note.kind == Note::Kind::Access &&
         (kind == TypeKind::Unshared || kind == TypeKind::Lock || isNeverShared(marker.object()) ||
          buffers.contain(marker.object()));
}

/// Whether instrumented code may run before it returns, and so need this call in its path.
bool mayCallBack(const CallBase& call) {
  if (call.isInlineAsm() || isa<IntrinsicInst>(call) || Notebook::isMarker(call))
    return false;
  const Function* callee = call.getCalledFunction();
  const knowledge::CallRule* rule =
      callee == nullptr ? nullptr : knowledge::findCall(callee->getName());
  return rule == nullptr || !callee->isDeclaration() ||
         none_of(rule->effects, [](const knowledge::Effect& effect) {
           return effect.verb == Verb::Lock || effect.verb == Verb::Unlock;
         });
}

} // namespace

AccessMap::AccessMap(const std::vector<Marker>& markers) {
  for (const auto& [index, marker] : enumerate(markers)) {
    if (marker.note.kind == Note::Kind::Access)
      accesses_[marker.call] = index;
    // A flag only adds ordering, within a critical section.
    if (marker.note.kind == Note::Kind::Access || marker.note.effect.touchesFlag())
      harmless_.insert(marker.call);
  }
}

std::optional<size_t> AccessMap::accessAt(const Instruction& instruction) const {
  const auto found = accesses_.find(&instruction);
  return found == accesses_.end() ? std::nullopt : std::optional(found->second);
}

bool AccessMap::separates(const Instruction& instruction) const {
  return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) &&
         !harmless_.contains(&instruction);
}

Selection selectHooks(Function& function, Notebook& notebook) {
  Selection selection;
  std::vector<Marker>& markers = selection.markers;
  markers = notebook.markersOf(function);

  const CallerNames names(markers);
  for (Marker& marker : markers)
    names.sharpen(marker);
  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<CallBase>(&instruction); call != nullptr && mayCallBack(*call))
      selection.calls.push_back(names.withArgumentNames(*call));
  }

  selection.sharedLocals = sharedLocals(function, markers);
  const InstructionSet userAccess = userAccessRegions(function);
  const Buffers buffers(markers);
  eraseIf(markers, [&](const Marker& marker) {
    return marker.note.kind == Note::Kind::Name || marker.note.kind == Note::Kind::Buffer ||
           cannotRace(marker, buffers) || isPrivateLocal(marker, selection.sharedLocals) ||
           userAccess.contains(marker.call) || isInsideKnownFunction(*marker.call, notebook.files);
  });

  const Publications publications(function, markers);
  for (Marker& marker : markers) {
    if (marker.note.kind != Note::Kind::Access)
      continue;
    marker.note.flags |= (isOnStack(marker.object()) ? LOCKGAP_SITE_LOCAL : 0) |
                         (publications.follows(marker) ? LOCKGAP_SITE_PUBLISHED : 0);
    if (isPerCpu(marker.object()))
      marker.note.traits.add(Trait::PerCpu);
  }
  markRingSteps(function, markers);
  const InstructionSet repeats = findRepeats(function, markers, notebook.files);
  eraseIf(markers, [&](const Marker& marker) { return repeats.contains(marker.call); });
  return selection;
}

} // namespace lockgap::pass
