#include "analyzer/engines/scan/step_walk.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

Index blockOf(const Function& function, Index step) {
  return std::ranges::upper_bound(function.blocks, step, {}, &summary::Block::end) -
         function.blocks.begin();
}

Index firstStepOf(const Function& function, Index block) {
  return block == 0 ? 0 : function.blocks[block - 1].end;
}

/// It takes the block too, as an empty one has no step to know it by.
std::vector<bool> walk(const Function& function, Index block, Index start, const StepTest& ends,
                       const PathFacts& facts) {
  std::vector<bool> isReached(function.steps.size());
  std::vector<bool> isEntered(function.blocks.size());
  std::vector<std::pair<Index, Index>> pending{{block, start}};
  while (!pending.empty()) {
    auto [at, step] = pending.back();
    pending.pop_back();
    bool goesOn = true;
    for (; goesOn && step < function.blocks[at].end; ++step) {
      isReached[step] = true;
      goesOn = !ends || !ends(step);
    }
    for (const summary::Edge& edge : function.blocks[at].edges) {
      if (!goesOn || isEntered[edge.target] ||
          !PathFacts(facts).assume(function.values, edge.condition, true))
        continue;
      isEntered[edge.target] = true;
      pending.emplace_back(edge.target, firstStepOf(function, edge.target));
    }
  }
  return isReached;
}

} // namespace

std::vector<bool> reachedFrom(const Function& function, Index start, const StepTest& ends,
                              const PathFacts& facts) {
  return walk(function, start == 0 ? 0 : blockOf(function, start - 1), start, ends, facts);
}

std::vector<bool> decidedBy(const Function& function, Index test) {
  Index block = blockOf(function, test);
  while (function.blocks[block].edges.size() == 1 && function.blocks[block].edges[0].target > block)
    block = function.blocks[block].edges[0].target;
  const std::vector<summary::Edge>& sides = function.blocks[block].edges;
  std::vector<size_t> leading(function.steps.size());
  for (const summary::Edge& side : sides) {
    // The next round of a loop is decided afresh.
    const std::vector<bool> isReached =
        walk(function, side.target, firstStepOf(function, side.target),
             [&](Index step) { return step == test; }, {});
    std::ranges::transform(leading, isReached, leading.begin(), std::plus());
  }
  std::vector<bool> isDecided;
  isDecided.reserve(leading.size());
  for (const size_t count : leading)
    isDecided.push_back(count != 0 && count != sides.size());
  return isDecided;
}

} // namespace lockgap::scan
