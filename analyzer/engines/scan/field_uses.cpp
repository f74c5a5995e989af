#include "analyzer/engines/scan/field_uses.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

bool isDeclared(const Program& program, const Step& step) {
  // list_add() marks its stores for lockless readers. That does not make it safe to call unlocked.
  const bool changesList = step.has(Step::ListLink) && step.kind == Step::Kind::Write &&
                           !program.traitsOf(step).has(Trait::Updates) &&
                           program.text(step.helper).find("list") != std::string::npos;
  return step.has(Step::Declared) || (!changesList && program.traitsOf(step).has(Trait::Marked));
}

bool isForAllDevices(const Contexts& contexts, NodeId node, const Step& step) {
  const Program& program = contexts.program();
  return step.kind == Step::Kind::Write &&
         contexts.functionOf(node).objects[step.object].kind == summary::Object::Kind::Global &&
         (step.has(Step::ListLink) || program.traitsOf(step).has(Trait::Counts) ||
          program.traitsOf(step).has(Trait::Updates)) &&
         program.isAmong(&knowledge::Table::bindingCallbacks, contexts.entryOf(node).slot);
}

} // namespace

bool Use::isPlainStore() const {
  return isWrite() && !traits->isReadThenWrite() &&
         std::ranges::none_of(std::array{Trait::Counts, Trait::Updates, Trait::SetsBits,
                                         Trait::BitField, Trait::Link},
                              [&](Trait trait) { return traits->has(trait); });
}

Use useOf(const Contexts& contexts, NodeId node, const Touch& touch) {
  const Context& context = *contexts.node(node).context;
  const Step& step = contexts.functionOf(node).steps[touch.step];
  static const Phase allRunning{0, knowledge::activity::all};
  const bool isShared = isForAllDevices(contexts, node, step);
  return {node,
          &touch,
          &step,
          context.function,
          isDeclared(contexts.program(), step),
          isShared,
          &contexts.entries()[context.entry],
          isShared ? &allRunning : &contexts.phase(touch.phase),
          &contexts.program().traitsOf(step)};
}

FieldUsage<FunctionId> usageOf(const Program& program, const std::vector<Use>& uses) {
  FieldUsage<FunctionId> usage;
  std::set<const Step*> steps;
  for (const Use& use : uses) {
    if (!use.phase->letsNone() && steps.insert(use.step).second)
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

UsesByField usesOfKeyFields(const Contexts& contexts) {
  UsesByField uses;
  std::vector<std::vector<NodeId>> nodes(contexts.program().functions().size());
  for (NodeId id = 0; id < contexts.nodes().size(); ++id)
    nodes[contexts.node(id).context->function].push_back(id);
  for (const std::vector<NodeId>& ofFunction : nodes) {
    for (const NodeId id : ofFunction) {
      for (const Touch& touch : contexts.node(id).touches)
        uses[touch.field].push_back(useOf(contexts, id, touch));
    }
  }
  return uses;
}

} // namespace lockgap::scan
