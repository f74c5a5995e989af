#include "analyzer/engines/scan/section_widths.h"

#include <utility>

namespace lockgap::scan {

SectionWidths::SectionWidths(const Contexts& contexts) : contexts_(contexts) {
  for (FunctionId id = 0; id < contexts.program().functions().size(); ++id) {
    std::set<Text> taken;
    for (const Step& step : contexts.program().function(id).steps) {
      if (step.kind == Step::Kind::Lock)
        taken.insert(step.name);
      // A kernel's helper may assert the lock that it has just taken.
      if (step.kind == Step::Kind::Require && (step.helper == 0 || !taken.contains(step.name)))
        asserted_.emplace(id, step.name);
    }
  }
}

bool SectionWidths::handles(NodeId node, Text lock) const {
  return contexts_.node(node).changes(lock) ||
         asserts(contexts_.node(node).context->function, lock);
}

/// How many fields the function and all that it calls write under the lock.
unsigned SectionWidths::widthOf(NodeId start, Text lock) const {
  const auto [known, added] = widths_.try_emplace({start, lock});
  if (!added)
    return known->second;
  std::set<Text> fields;
  std::set<NodeId> seen{start};
  for (std::vector<NodeId> pending{start}; !pending.empty() && fields.size() <= wideSection;) {
    const NodeId id = pending.back();
    pending.pop_back();
    for (const Touch& touch : contexts_.node(id).touches) {
      if (contexts_.functionOf(id).steps[touch.step].kind == Step::Kind::Write &&
          contexts_.locksets().find(touch.locks, lock) != nullptr)
        fields.insert(touch.field);
    }
    for (const auto& [step, callee] : contexts_.node(id).calls) {
      if (contexts_.locksets().find(contexts_.node(callee).context->locks, lock) != nullptr &&
          seen.insert(callee).second)
        pending.push_back(callee);
    }
  }
  return known->second = fields.size();
}

unsigned SectionWidths::narrowestAround(const std::vector<Use>& uses, Text lock) const {
  unsigned narrowest = wideSection + 1;
  NodeId last = noNode;
  for (const Use& use : uses) {
    if (std::exchange(last, use.node) == use.node)
      continue;
    if (handles(use.node, lock)) {
      narrowest = std::min(narrowest, widthOf(use.node, lock));
      continue;
    }
    for (const auto& [caller, step] : contexts_.node(use.node).callers) {
      if (handles(caller, lock))
        narrowest = std::min(narrowest, widthOf(caller, lock));
    }
  }
  return narrowest;
}

} // namespace lockgap::scan
