#include "analyzer/engines/scan/filters/control_flow.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

/// These bound the work for each access, however long its function is.
constexpr size_t mostConditions = 24;
constexpr size_t mostAlternatives = 3;
constexpr size_t mostValuesVisited = 48;

constexpr Index noBlock = ~Index{0};

} // namespace

ControlFlow::ControlFlow(const Function& function)
    : function_(function), blocks_(function.blocks.size(), {noBlock}),
      users_(function.objects.size()) {
  findDominators();
  numberTree();
  indexSteps();
}

/// One pass is enough, as the blocks are in reverse post-order and loops are entered at their
/// heads.
void ControlFlow::findDominators() {
  blocks_[0].dominator = 0;
  for (Index from = 0; from < blocks_.size(); ++from) {
    Block& block = blocks_[from];
    if (block.dominator == noBlock)
      block.dominator = 0;
    if (block.hasPlainWayIn || block.conditions.size() > mostAlternatives)
      block.conditions.clear();
    const Block& above = blocks_[block.dominator];
    block.guardedAbove = !above.conditions.empty() ? block.dominator : above.guardedAbove;
    for (const summary::Edge& edge : function_.blocks[from].edges) {
      if (edge.target <= from)
        continue;
      Block& target = blocks_[edge.target];
      target.conditions.push_back(edge.condition);
      target.hasPlainWayIn |= edge.condition == 0;
      Index other = from;
      Index& common = target.dominator;
      for (common = common == noBlock ? from : common; common != other;) {
        Index& later = common > other ? common : other;
        later = blocks_[later].dominator;
      }
    }
  }
}

void ControlFlow::numberTree() {
  std::vector<Index> sizes(blocks_.size(), 1);
  for (Index block = blocks_.size() - 1; block > 0; --block)
    sizes[blocks_[block].dominator] += sizes[block];
  std::vector<Index> nextBelow(blocks_.size(), 1);
  blocks_[0].last = sizes[0] - 1;
  for (Index block = 1; block < blocks_.size(); ++block) {
    Index& next = nextBelow[blocks_[block].dominator];
    blocks_[block].number = next;
    blocks_[block].last = next + sizes[block] - 1;
    nextBelow[block] = next + 1;
    next += sizes[block];
  }
}

void ControlFlow::indexSteps() {
  for (Index index = 0; index < function_.steps.size(); ++index) {
    const Step& step = function_.steps[index];
    if (step.isAccess())
      users_[step.object].push_back(index);
    if (step.isCall() && step.value != 0)
      sources_.try_emplace(step.value, index);
    for (const summary::Argument& argument : argumentsOf(function_, step)) {
      if (step.isCall() && argument.object != 0)
        users_[argument.object].push_back(index);
      if (step.kind == Step::Kind::Read)
        loaders_.try_emplace(argument.object, index);
      // An atomic operation is a write that returns what was there.
      if (argument.value != 0 && step.isAccess() &&
          (step.kind == Step::Kind::Read || argument.object == 0))
        sources_.try_emplace(argument.value, index);
    }
  }
}

Index ControlFlow::blockOf(Index step) const {
  return std::ranges::upper_bound(function_.blocks, step, {}, &summary::Block::end) -
         function_.blocks.begin();
}

bool ControlFlow::dominates(Index first, Index second) const {
  const Block& above = blocks_[blockOf(first)];
  const Index number = blocks_[blockOf(second)].number;
  return first < second && above.number <= number && number <= above.last;
}

bool ControlFlow::precedes(Index first, Index second) const {
  if (first >= second || dominates(first, second))
    return first < second;
  const auto [known, isNew] = reached_.try_emplace(blockOf(first), blocks_.size());
  std::vector<bool>& isReached = known->second;
  isReached[known->first] = true;
  for (Index block = known->first; isNew && block < blocks_.size(); ++block) {
    for (const summary::Edge& edge : function_.blocks[block].edges)
      isReached[edge.target] = isReached[edge.target] || (isReached[block] && edge.target > block);
  }
  return isReached[blockOf(second)];
}

std::vector<ControlFlow::Condition> ControlFlow::conditionsAt(Index step) const {
  std::vector<Condition> conditions;
  for (Index block = blockOf(step); block != 0 && conditions.size() < mostConditions;
       block = blocks_[block].guardedAbove) {
    for (const Index value : blocks_[block].conditions)
      conditions.push_back({value, blocks_[block].conditions.size() > 1});
  }
  return conditions;
}

std::vector<std::pair<Index, Index>> ControlFlow::sourcesOf(Index value) const {
  std::vector<std::pair<Index, Index>> sources;
  std::vector<Index> values{value};
  for (size_t next = 0; next < std::min(values.size(), mostValuesVisited); ++next) {
    const summary::Value& each = function_.values[values[next]];
    if (const auto source = sources_.find(values[next]); source != sources_.end() && each.a == 0)
      sources.emplace_back(source->second, values[next]);
    for (const Index operand : {each.a, each.b, each.c}) {
      if (operand != 0 && std::ranges::count(values, operand) == 0)
        values.push_back(operand);
    }
  }
  return sources;
}

std::optional<Index> ControlFlow::loaderOf(Index object) const {
  const auto found = loaders_.find(object);
  return object == 0 || found == loaders_.end() ? std::nullopt : std::optional(found->second);
}

} // namespace lockgap::scan
