#include "pass/instrument/repeats.h"

#include "pass/common/private_locals.h"
#include "pass/instrument/access_map.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

namespace lockgap::pass {
using namespace llvm;
using knowledge::Verb;
namespace {

/// Erases each candidate that `absorbs` finds covered by one on the only way to it, unless
/// an instruction in between `separates` them.
void eraseCovered(Function& function, std::vector<Marker>& markers,
                  function_ref<bool(const Marker&)> isCandidate,
                  function_ref<bool(const Instruction&)> separates,
                  function_ref<bool(Marker& earlier, const Marker& later)> absorbs) {
  DenseMap<const Instruction*, Marker*> candidates;
  for (Marker& marker : markers) {
    if (isCandidate(marker))
      candidates[marker.call] = &marker;
  }
  SmallPtrSet<const Instruction*, 16> covered;
  DenseMap<const BasicBlock*, SmallVector<Marker*>> doneAtEnd;
  for (const BasicBlock* block : ReversePostOrderTraversal<const Function*>(&function)) {
    SmallVector<Marker*> done = doneAtEnd.lookup(block->getSinglePredecessor());
    for (const Instruction& instruction : *block) {
      Marker* later = candidates.lookup(&instruction);
      if (later == nullptr && separates(instruction))
        done.clear();
      else if (later != nullptr && any_of(done, [&](Marker* old) { return absorbs(*old, *later); }))
        covered.insert(&instruction);
      else if (later != nullptr)
        done.push_back(later);
    }
    doneAtEnd[block] = std::move(done);
  }
  eraseIf(markers, [&](const Marker& marker) { return covered.contains(marker.call); });
}

bool loadSamePlace(Value* one, Value* other) {
  auto* first = dyn_cast<LoadInst>(one);
  auto* second = dyn_cast<LoadInst>(other);
  return first != nullptr && second != nullptr &&
         placeOf(*first->getPointerOperand(), first->getDataLayout()) ==
             placeOf(*second->getPointerOperand(), second->getDataLayout());
}

bool ordersTheSame(const Marker& earlier, const Marker& later) {
  if (earlier.fetches() != later.fetches() || earlier.condition() != later.condition())
    return false;
  // Under the lock that a fetch needs, nobody else publishes in that place meanwhile.
  if (earlier.fetches())
    return earlier.note.field.name() == later.note.field.name() &&
           (earlier.object() == later.object() || loadSamePlace(earlier.object(), later.object()));
  return earlier.object() == later.object() && earlier.amount() == later.amount() &&
         earlier.note.effect.object.salt() == later.note.effect.object.salt();
}

void eraseRepeatedAcquires(Function& function, std::vector<Marker>& markers) {
  const AccessMap map(markers);
  eraseCovered(
      function, markers,
      [](const Marker& marker) { return marker.is(Verb::Acquire) || marker.fetches(); },
      // READ_ONCE() may see what somebody has released since.
      [&](const Instruction& between) { return map.separates(between) || between.isVolatile(); },
      ordersTheSame);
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

void eraseRepeatedAccesses(Function& function, std::vector<Marker>& markers, SourceFiles& files) {
  const AccessMap map(markers);
  eraseCovered(
      function, markers,
      [](const Marker& marker) { return marker.note.kind == Note::Kind::Access; },
      [&](const Instruction& between) { return map.separates(between); },
      [&](Marker& earlier, const Marker& later) {
        if (!makesRedundant(earlier, later, files))
          return false;
        earlier.note.traits.merge(later.note.traits);
        earlier.note.traits.add(Trait::Repeated);
        earlier.note.steers |= later.note.steers;
        return true;
      });
}

} // namespace

void eraseRepeats(Function& function, std::vector<Marker>& markers, SourceFiles& files) {
  // First, since an acquire separates accesses.
  eraseRepeatedAcquires(function, markers);
  eraseRepeatedAccesses(function, markers, files);
}

} // namespace lockgap::pass
