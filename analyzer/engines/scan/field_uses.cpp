#include "analyzer/engines/scan/field_uses.h"

#include <algorithm>
#include <unordered_set>

namespace lockgap::scan {
namespace {

bool isDeclared(const Program& program, const Step& step) {
  // list_add() marks its stores for lockless readers. That does not make it safe to call unlocked.
  const bool changesList = step.has(Step::ListLink) && step.kind == Step::Kind::Write &&
                           !program.traitsOf(step).has(Trait::Updates) &&
                           program.text(step.helper).find("list") != std::string::npos;
  return step.has(Step::Declared) || (!changesList && program.traitsOf(step).has(Trait::Marked));
}

} // namespace

Use useOf(const Contexts& contexts, NodeId node, const Touch& touch) {
  const Situation& situation = *contexts.node(node).situation;
  const Step& step = contexts.functionOf(node).steps[touch.step];
  const Traits& traits = contexts.program().traitsOf(step);
  return {node,
          &touch,
          &step,
          situation.function,
          isDeclared(contexts.program(), step),
          situation.activity,
          traits.element,
          traits.has(Trait::AnyElement)};
}

FieldUsage<FunctionId> usageOf(const Program& program, const std::vector<Use>& uses) {
  FieldUsage<FunctionId> usage;
  std::set<const Step*> steps;
  for (const Use& use : uses) {
    if (use.touch->running != 0 && steps.insert(use.step).second)
      usage.add(use.function, use.isWrite(), program.traitsOf(*use.step));
  }
  return usage;
}

RaceUsage raceUsageOf(const Program& program, const Use& offender, const Use& other,
                      const FieldUsage<FunctionId>& usage) {
  const auto around = [&](const Use& use) {
    return usage.around(use.function, program.text(program.function(use.function).name),
                        use.isWrite(), program.traitsOf(*use.step));
  };
  return {around(offender), around(other), usage.all()};
}

std::map<Text, std::vector<Use>> usesOfKeyFields(const Contexts& contexts) {
  std::unordered_set<Text> locked;
  std::unordered_set<Text> written;
  for (const Node& node : contexts.nodes()) {
    const Function& function = contexts.program().function(node.situation->function);
    for (const Touch& touch : node.touches) {
      if (touch.locks != 0)
        locked.insert(touch.field);
      if (touch.running != 0 && function.steps[touch.step].kind == Step::Kind::Write)
        written.insert(touch.field);
    }
  }

  std::map<Text, std::vector<Use>> uses;
  for (NodeId id = 0; id < contexts.nodes().size(); ++id) {
    const Node& node = contexts.node(id);
    for (const Touch& touch : node.touches) {
      if (!node.entries.empty() && locked.contains(touch.field) && written.contains(touch.field))
        uses[touch.field].push_back(useOf(contexts, id, touch));
    }
  }
  for (auto& [field, ofField] : uses)
    std::ranges::stable_sort(ofField, {}, &Use::function);
  return uses;
}

} // namespace lockgap::scan
