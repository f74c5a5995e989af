#include "pass/common/load_uses.h"

#include "pass/common/notes.h"
#include "pass/common/value_flow.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

/// Through the helpers that the file has.
bool writesDevice(const CallBase& call, SmallPtrSetImpl<const Function*>& seen) {
  constexpr size_t mostFunctions = 24;
  if (calls(call, knowledge::table().deviceWriters))
    return true;
  const Function* callee = call.getCalledFunction();
  return callee != nullptr && seen.size() < mostFunctions && seen.insert(callee).second &&
         any_of(
             instructions(*callee),
             [&](const Instruction& instruction) {
               const auto* inner = dyn_cast<CallBase>(&instruction);
               return inner != nullptr && !isa<IntrinsicInst>(inner) &&
                      !Notebook::isMarker(*inner) && writesDevice(*inner, seen);
             });
}

/// A loop that counts ends by itself. In one that calls or stores, the value is read afresh.
bool onlyWaits(const Loop& loop) {
  return loop.getHeader()->phis().empty() && all_of(loop.blocks(), [](const BasicBlock* block) {
           return none_of(*block, [](const Instruction& instruction) {
             return isa<StoreInst>(instruction) ||
                    (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction));
           });
         });
}

} // namespace

LoadUses::LoadUses(const Function& function, const DominatorTree& dominators)
    : dominators_(dominators), loops_(dominators) {
  MapVector<size_t, SmallVector<const LoadInst*, 2>> byPlace;
  for (const Instruction& instruction : instructions(function)) {
    if (const auto* load = dyn_cast<LoadInst>(&instruction))
      byPlace[placeKey(load->getPointerOperand()) >> 1U].push_back(load);
    else if (const auto* store = dyn_cast<StoreInst>(&instruction);
             store != nullptr && !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand())))
      sharedStores_.push_back(store);
    else if (const auto* call = dyn_cast<CallBase>(&instruction);
             call != nullptr && !isa<IntrinsicInst>(call) && !call->isInlineAsm() &&
             !calls(*call, knowledge::table().printers))
      calls_.push_back(call);
  }
  dominators.updateDFSNumbers();
  const auto isEarlier = [&](const Instruction* one, const Instruction* other) {
    return numberOf(*one->getParent()) < numberOf(*other->getParent());
  };
  stable_sort(sharedStores_, isEarlier);
  stable_sort(calls_, isEarlier);
  for (const auto& [place, loads] : byPlace) {
    for (const LoadInst* load : loads) {
      Flow flow = flowOf(*load, Reach::File);
      // A helper may ignore it, and then the compiler drops the read.
      traits_[load] = flow.traits.empty() ? Traits{Trait::Copied} : flow.traits;
      if (flow.divides || flow.traits.has(Trait::Dereferenced) || flow.traits.has(Trait::Indexes) ||
          flow.traits.has(Trait::Sizes))
        trusted_.insert(load);
      for (const StoreInst* store : flow.rewrites) {
        if (loadUpdatedBy(*store) != load)
          rewrites_.insert(store);
      }
      noteWhatItControls(*load, flow.branches);
      branches_[load] = std::move(flow.branches);
    }
    noteRefetches(loads);
  }
}

Traits LoadUses::of(const StoreInst& store) const {
  Traits traits = traitsOfStore(store);
  if (rewrites_.contains(&store))
    traits.add(Trait::Rewritten);
  if (testedFirst_.contains(&store))
    traits.add(Trait::TestedAndSet);
  // As in `if (--count == 0)`.
  if (const LoadInst* covered = loadUpdatedBy(store)) {
    for (const Trait use : {Trait::Decides, Trait::Indexes, Trait::Used}) {
      if (of(*covered).has(use))
        traits.add(use);
    }
  }
  return traits;
}

bool LoadUses::controls(const Instruction& branch, const Instruction& other) const {
  return any_of(successors(&branch), [&](const BasicBlock* side) {
    return dominators_.dominates(BasicBlockEdge(branch.getParent(), side), other.getParent());
  });
}

unsigned LoadUses::numberOf(const BasicBlock& block) const {
  const DomTreeNode* node = dominators_.getNode(&block);
  return node == nullptr ? 0 : node->getDFSNumIn();
}

template <typename Kind>
SmallVector<ArrayRef<const Kind*>, 2> LoadUses::controlledBy(const Instruction& branch,
                                                             ArrayRef<const Kind*> sorted) const {
  SmallVector<ArrayRef<const Kind*>, 2> ranges;
  for (const BasicBlock* side : successors(&branch)) {
    const DomTreeNode* node = dominators_.getNode(side);
    if (node == nullptr || !dominators_.dominates(BasicBlockEdge(branch.getParent(), side), side))
      continue;
    const auto from = [&](unsigned number) {
      return partition_point(
          sorted, [&](const Kind* each) { return numberOf(*each->getParent()) < number; });
    };
    ranges.emplace_back(from(node->getDFSNumIn()), from(node->getDFSNumOut()));
  }
  return ranges;
}

void LoadUses::noteWhatItControls(const LoadInst& load, const Branches& branches) {
  Traits& traits = traits_[&load];
  const Loop* loop = loops_.getLoopFor(load.getParent());
  for (const Instruction* branch : branches) {
    if (loop != nullptr && loop->contains(branch) &&
        loop->getExitingBlock() == branch->getParent() && onlyWaits(*loop))
      traits.add(Trait::EndsLoop);
    for (const auto stores : controlledBy<StoreInst>(*branch, sharedStores_)) {
      for (const StoreInst* store : stores) {
        if (placeKey(store->getPointerOperand()) == placeKey(load.getPointerOperand())) {
          traits.add(Trait::TestedAndSet);
          testedFirst_.insert(store);
        } else if (!traits.has(Trait::GuardsWrite) && !traitsOfStore(*store).has(Trait::Counts)) {
          traits.add(Trait::GuardsWrite);
        }
      }
    }
    for (const auto calls : controlledBy<CallBase>(*branch, calls_)) {
      if (any_of(calls, [&](const CallBase* call) {
            SmallPtrSet<const Function*, 8> seen;
            return writesDevice(*call, seen);
          }))
        traits.add(Trait::GuardsDevice);
    }
  }
}

bool LoadUses::isWrittenBetween(const LoadInst& first, const LoadInst& second) const {
  return any_of(sharedStores_, [&](const StoreInst* store) {
    return dominators_.dominates(&first, store) && dominators_.dominates(store, &second) &&
           placeKey(store->getPointerOperand()) == placeKey(first.getPointerOperand());
  });
}

/// Only the nearest check counts: an earlier one is a shortcut, as in double-checked locking.
void LoadUses::noteRefetches(ArrayRef<const LoadInst*> ofOnePlace) {
  const SmallVector<const LoadInst*> checks(make_filter_range(
      ofOnePlace, [&](const LoadInst* load) { return !branches_[load].empty(); }));
  for (const LoadInst* second : ofOnePlace) {
    if (!trusted_.contains(second) || !branches_[second].empty())
      continue;
    const LoadInst* check = nullptr;
    for (const LoadInst* first : checks) {
      if (first != second && (check == nullptr || dominators_.dominates(check, first)) &&
          any_of(branches_[first],
                 [&](const Instruction* branch) { return controls(*branch, *second); }))
        check = first;
    }
    if (check == nullptr || isWrittenBetween(*check, *second))
      continue;
    traits_[second].add(Trait::Refetched);
    traits_[check].merge(traits_[second]);
  }
}

} // namespace lockgap::pass
