#include "analyzer/engines/scan/ordered_queues.h"

#include "analyzer/engines/scan/flow/path_facts.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

using knowledge::Condition;
using knowledge::Effect;
using Root = knowledge::Object::Root;

const summary::Argument* argumentFor(const knowledge::Object& object, const Function& function,
                                     const Step& call) {
  return object.root == Root::Argument && object.number < call.argumentCount
             ? &argumentsOf(function, call)[object.number]
             : nullptr;
}

bool holds(const Condition& condition, const Function& function, const Step& call) {
  const summary::Argument* argument = argumentFor(condition.left, function, call);
  const Known left =
      argument == nullptr ? Known() : PathFacts().evaluate(function.values, argument->value);
  if (condition.relation == Condition::Relation::HasBits)
    return left.isExact() && (left.number & condition.right.number) != 0;
  return condition.relation == Condition::Relation::Equal &&
         left == Known::exactly(condition.right.number);
}

const knowledge::Effects& effectsOf(const Program& program, const Step& call) {
  static const knowledge::Effects none;
  const knowledge::CallRule* rule =
      call.kind == Step::Kind::Call ? program.ruleOf(call.name) : nullptr;
  return rule == nullptr ? none : rule->effects;
}

bool storesOrderedQueue(const Program& program, const Function& function, const Step& store) {
  if (store.kind != Step::Kind::Write || store.argumentCount == 0)
    return false;
  const summary::Object& object = function.objects[function.arguments[store.firstArgument].object];
  if (object.kind != summary::Object::Kind::Result)
    return false;
  const Step& call = function.steps[object.origin];
  return std::ranges::any_of(effectsOf(program, call), [&](const Effect& effect) {
    return effect.is(LOCKGAP_ORDERED_QUEUE) &&
           std::ranges::all_of(effect.conditions,
                               [&](const Condition& each) { return holds(each, function, call); });
  });
}

/// The field that the call's queue was last loaded from, or 0.
Text queueAt(const Program& program, const Function& function, Index step) {
  const Step& call = function.steps[step];
  const knowledge::Effects& effects = effectsOf(program, call);
  const auto queues = std::ranges::find_if(
      effects, [](const Effect& effect) { return effect.is(LOCKGAP_QUEUE_ON); });
  const summary::Argument* queue =
      queues == effects.end() ? nullptr : argumentFor(queues->object, function, call);
  while (queue != nullptr && step-- > 0) {
    const Step& load = function.steps[step];
    if (load.isAccess() && load.argumentCount != 0 &&
        function.arguments[load.firstArgument].object == queue->object)
      return load.name;
  }
  return 0;
}

} // namespace

std::map<Text, Text> orderedQueuesOf(const Program& program) {
  std::set<Text> ordered;
  std::map<Text, Text> queues;
  for (const Function& function : program.functions()) {
    for (Index index = 0; index < function.steps.size(); ++index) {
      const Step& step = function.steps[index];
      if (storesOrderedQueue(program, function, step))
        ordered.insert(step.name);
      const knowledge::Transition* change = program.transitionAt(function, index);
      if (change == nullptr || (change->starts & knowledge::activity::work) == 0)
        continue;
      const Text queue = queueAt(program, function, index);
      for (const summary::Argument& item : argumentsOf(function, step)) {
        if (const auto known = queues.try_emplace(item.name, queue).first; known->second != queue)
          known->second = 0;
      }
    }
  }
  std::erase_if(queues, [&](const auto& each) {
    return each.first == 0 || each.second == 0 || !ordered.contains(each.second);
  });
  return queues;
}

} // namespace lockgap::scan
