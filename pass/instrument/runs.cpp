#include "pass/instrument/runs.h"

#include "pass/instrument/access_map.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

/// A site's distance from the first of its run has to fit in a byte.
constexpr size_t maxRunLength = 64;

void shareOutCounts(Function& function, std::vector<Run>& runs) {
  const DominatorTree dominators(function);
  const PostDominatorTree postDominators(function);
  const LoopInfo loops(dominators);
  DenseMap<const BasicBlock*, Run*> firstRuns;
  for (Run& run : runs)
    firstRuns.try_emplace(run.accesses.front()->call->getParent(), &run);

  for (const Run& run : runs) {
    const BasicBlock* block = run.accesses.front()->call->getParent();
    Run* counter = firstRuns.at(block);
    for (const DomTreeNode* node = dominators.getNode(block);
         node != nullptr && postDominators.dominates(block, node->getBlock());
         node = node->getIDom()) {
      if (firstRuns.contains(node->getBlock()) &&
          loops.getLoopFor(node->getBlock()) == loops.getLoopFor(block))
        counter = firstRuns.at(node->getBlock());
    }
    counter->counted += run.accesses.size();
  }
}

} // namespace

std::vector<Run> runsOfAccesses(Function& function, const std::vector<Marker>& markers) {
  const AccessMap map(markers);
  std::vector<Run> runs(1);
  for (const Instruction& instruction : instructions(function)) {
    SmallVector<const Marker*>& accesses = runs.back().accesses;
    if (const std::optional<size_t> index = map.accessAt(instruction))
      accesses.push_back(&markers[*index]);
    const bool ends =
        accesses.size() == maxRunLength || map.separates(instruction) || instruction.isTerminator();
    if (ends && !accesses.empty())
      runs.emplace_back();
  }
  runs.pop_back();
  shareOutCounts(function, runs);
  return runs;
}

} // namespace lockgap::pass
