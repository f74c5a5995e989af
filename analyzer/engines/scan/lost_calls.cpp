#include "analyzer/engines/scan/lost_calls.h"

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/engines/scan/paths.h"

namespace lockgap::scan {
namespace {

/// A caller and a callee, by name.
using Call = std::pair<std::string_view, std::string_view>;

struct Calls {
  /// How many steps make it.
  size_t count = 0;
  /// For each lock, those that do so under it.
  std::map<std::string_view, std::set<const Step*>> holding;
};

/// Taking or releasing another lock is no use of this one, and nor is printing.
bool mayNeedLock(const Program& program, const Step& step) {
  const knowledge::Table& names = knowledge::table();
  const std::string& callee = program.text(step.name);
  return step.isCall() && step.name != 0 &&
         std::ranges::none_of(
             std::array{&names.printers, &names.spinlockFunctions, &names.rwlockFunctions,
                        &names.mutexFunctions, &names.rwsemFunctions},
             [&](const auto* list) { return knowledge::matchesAny(*list, callee); });
}

std::map<Call, Calls> callsOf(const Contexts& contexts) {
  const Program& program = contexts.program();
  std::map<Call, Calls> calls;
  for (const Function& function : program.functions()) {
    for (const Step& step : function.steps) {
      if (step.isCall())
        ++calls[{program.text(function.name), program.text(step.name)}].count;
    }
  }
  for (const Node& node : contexts.nodes()) {
    const Function& function = program.function(node.context->function);
    for (const Section& section : node.sections) {
      const Step& step = function.steps[section.step];
      if (node.entries.empty() || !mayNeedLock(program, step))
        continue;
      for (const Hold& hold : contexts.locksets()[section.held]) {
        if (hold.isHeld())
          calls[{program.text(function.name), program.text(step.name)}]
              .holding[summary::spelling(program.text(hold.lock))]
              .insert(&step);
      }
    }
  }
  return calls;
}

UntriagedRace describeCall(const Contexts& contexts, NodeId node, Index index,
                           std::string_view lock) {
  const Program& program = contexts.program();
  const Function& function = contexts.functionOf(node);
  const Step& step = function.steps[index];
  const auto arguments = argumentsOf(function, step);
  const auto named = std::ranges::find_if(arguments, [](const summary::Argument& argument) {
    return argument.name != 0 && !argument.isFunction;
  });
  const Touch touch{.step = index, .field = named == arguments.end() ? step.name : named->name};
  const Use use{.node = node, .touch = &touch, .step = &step};
  Access access = describe(contexts, use, pathsTo(contexts, use, 1).front());
  access.isWrite = true;
  access.helper = program.spelled(step.name);
  return {{.variable = access.field,
           .evidence = Evidence::Static,
           .accesses = {access, access},
           .missingLock = std::string(lock),
           .hasLostLock = true},
          {.hasPartner = false}};
}

} // namespace

std::vector<UntriagedRace> findCallsThatLostLocks(const Contexts& before, const Contexts& after) {
  const Program& program = after.program();
  const std::map<Call, Calls> then = callsOf(before);
  std::map<Call, Calls> now = callsOf(after);
  std::vector<UntriagedRace> races;
  for (NodeId node = 0; node < after.nodes().size(); ++node) {
    const Function& function = after.functionOf(node);
    for (Index index = 0; index < function.steps.size() && !after.node(node).entries.empty();
         ++index) {
      const Step& step = function.steps[index];
      const auto old = then.find({program.text(function.name), program.text(step.name)});
      if (old == then.end() || !step.isCall())
        continue;
      Calls& today = now[old->first];
      // With a lock that it did not have, one has taken the place of another.
      if (today.count < old->second.count ||
          std::ranges::any_of(
              today.holding,
              [&](const auto& held) { return !old->second.holding.contains(held.first); }))
        continue;
      for (const auto& [lock, steps] : old->second.holding) {
        // Once it is noted as holding the lock, it is not reported again.
        if (today.holding[lock].size() < steps.size() && today.holding[lock].insert(&step).second)
          races.push_back(describeCall(after, node, index, lock));
      }
    }
  }
  return races;
}

} // namespace lockgap::scan
