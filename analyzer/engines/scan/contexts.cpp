#include "analyzer/engines/scan/contexts.h"

#include "analyzer/engines/scan/flow.h"

#include <algorithm>

namespace lockgap::scan {

Contexts::Contexts(Program& program, Budget budget, Follow follow)
    : program_(program), budget_(budget), keyFields_(program, follow),
      entries_(findEntries(program, locksets_)), known_(program.functions().size()),
      active_(program.functions().size(), noNode) {
  std::vector<NodeId> roots;
  roots.reserve(entries_.size());
  for (const Entry& entry : entries_)
    roots.push_back(start(entry));
  // What they do under a lock is still evidence.
  for (FunctionId id = 0; id < known_.size(); ++id) {
    if (known_[id].empty() && keyFields_.matters(id) &&
        (program.function(id).isAddressTaken || program.isPassedOn(id) ||
         !program.slotsOf(id).empty()))
      roots.push_back(start(entries_.emplace_back(untracedEntry(id))));
  }
  for (Index entry = 0; entry < roots.size(); ++entry) {
    spread(entry, roots[entry]);
    noteLocksLeftHeld(roots[entry]);
  }
  choosePaths(roots);
}

NodeId Contexts::start(const Entry& entry) {
  Situation situation{
      entry.function, entry.locks,
      entry.kind->is, static_cast<Activities>(knowledge::activity::all & ~entry.kind->stopped),
      entry.caller,   entry.kind->removes};
  const std::vector<Step>& steps = program_.function(entry.function).steps;
  // Its __must_hold() names something that could not be found.
  if (!steps.empty() && steps.front().kind == Step::Kind::Require && steps.front().name == 0)
    situation.locks = locksets_.with(situation.locks, {0, Hold::Mode::Perhaps});
  const NodeId root = nodeFor(situation);
  if (root == noNode || nodes_[root].expected.empty())
    return root;
  // It relies on a lock that it never takes. If its caller could hold that, it must.
  for (const Text lock : nodes_[root].expected) {
    const bool isStatedHere = std::ranges::any_of(steps, [&](const Step& step) {
      return step.name == lock &&
             (step.kind == Step::Kind::Unlock || step.kind == Step::Kind::Require);
    });
    const bool isTakenHere = std::ranges::any_of(steps, [&](const Step& step) {
      return step.name == lock && step.kind == Step::Kind::Lock;
    });
    if (isStatedHere && !isTakenHere)
      situation.locks = locksets_.with(situation.locks, {lock, Hold::Mode::Exclusive});
    else if (isStatedHere || entry.caller >= Caller::Unknown ||
             (entry.caller == Caller::Core && program_.declarationOf(lock).empty()))
      situation.locks = locksets_.with(situation.locks, {lock, Hold::Mode::Perhaps});
  }
  return nodeFor(situation);
}

NodeId Contexts::nodeFor(Situation situation) {
  const FunctionId function = situation.function;
  std::map<Situation, NodeId>& known = known_[function];
  if (active_[function] != noNode) {
    recursive_.insert(function);
    return active_[function];
  }
  if (known.size() >= budget_.detailedSituations && !known.contains(situation)) {
    for (Passed& argument : situation.arguments)
      argument.number = {};
    std::erase_if(situation.arguments,
                  [](const Passed& argument) { return argument == Passed{argument.position}; });
  }
  if (const auto found = known.find(situation); found != known.end())
    return found->second;
  if (known.size() >= budget_.situations || depth_ >= budget_.callDepth) {
    overBudget_.insert(function);
    return noNode;
  }

  const NodeId id = nodes_.size();
  Node& node = nodes_.emplace_back();
  node.situation = &known.emplace(std::move(situation), id).first->first;
  ++depth_;
  active_[function] = id;
  followFlow(*this, node);
  active_[function] = noNode;
  --depth_;
  node.isFinished = true;
  return id;
}

bool Contexts::isEverCalledWith(FunctionId function, Text lock) const {
  return std::ranges::any_of(known_[function], [&](const auto& known) {
    return locksets_.find(known.first.locks, lock) != nullptr;
  });
}

void Contexts::noteLocksLeftHeld(NodeId root) {
  if (root == noNode || nodes_[root].exits.size() != 1)
    return;
  for (const Hold& hold : locksets_[nodes_[root].exits.front().locks]) {
    if (hold.mode <= Hold::Mode::Shared &&
        locksets_.find(nodes_[root].situation->locks, hold.lock) == nullptr)
      leftHeld_.insert(hold.lock);
  }
}

void Contexts::spread(Index entry, NodeId root) {
  std::vector<NodeId> pending{root};
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (id == noNode || (!nodes_[id].entries.empty() && nodes_[id].entries.back() == entry))
      continue;
    nodes_[id].entries.push_back(entry);
    for (const auto& [step, callee] : nodes_[id].calls)
      pending.push_back(callee);
  }
}

/// Breadth first, so that each node's first caller is on a shortest path.
void Contexts::choosePaths(const std::vector<NodeId>& roots) {
  std::vector<NodeId> order;
  for (Index entry = 0; entry < roots.size(); ++entry) {
    if (roots[entry] == noNode || nodes_[roots[entry]].depth != 0)
      continue;
    nodes_[roots[entry]].depth = 1;
    nodes_[roots[entry]].bestEntry = entry;
    order.push_back(roots[entry]);
  }
  for (size_t next = 0; next < order.size(); ++next) {
    const Node& caller = nodes_[order[next]];
    for (const auto& [step, id] : caller.calls) {
      Node& callee = nodes_[id];
      callee.callers.emplace_back(order[next], step);
      if (callee.depth != 0)
        continue;
      callee.depth = caller.depth + 1;
      callee.bestEntry = caller.bestEntry;
      order.push_back(id);
    }
  }
}

} // namespace lockgap::scan
