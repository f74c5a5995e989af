#include "analyzer/engines/scan/holdings.h"

namespace lockgap::scan {
namespace {

std::set<Text> driversLocks(const Contexts& contexts) {
  std::set<Text> locks;
  for (const Function& function : contexts.program().functions()) {
    for (const Step& step : function.steps) {
      if (step.kind == Step::Kind::Lock && !step.has(Step::Token) && step.name != 0 &&
          !contexts.program().isPointee(step.name) &&
          contexts.program().text(step.name).find('#') == std::string::npos)
        locks.insert(step.name);
    }
  }
  return locks;
}

} // namespace

LockTable tabulate(const Contexts& contexts, Whose whose, const std::set<std::string>& functions) {
  const Program& program = contexts.program();
  const std::set<Text> own = driversLocks(contexts);
  const auto isWanted = [&](const Function& function) {
    return functions.empty() || functions.contains(program.text(function.name));
  };
  const auto keyOf = [&](const Function& function, Text field, const Step& step) {
    return LockTable::Key{program.text(function.name), program.spelled(field),
                          step.kind == Step::Kind::Write};
  };
  LockTable table;
  for (const Node& node : contexts.nodes()) {
    const Function& function = program.function(node.context->function);
    if (node.entries.empty() || !isWanted(function))
      continue;
    for (const Touch& touch : node.touches) {
      LockTable::Locks locks;
      for (const Hold& hold : contexts.locksets()[touch.locks]) {
        if (hold.isHeld() && hold.lock != 0 &&
            (whose == Whose::Anyones ? !program.isTurn(hold.lock) : own.contains(hold.lock)))
          locks.insert(program.spelled(hold.lock));
      }
      table.note(keyOf(function, touch.field, function.steps[touch.step]), locks);
    }
  }
  for (const Function& function : program.functions()) {
    for (const Step& step : function.steps) {
      if (step.isAccess() && step.name != 0 && isWanted(function))
        table.mention(keyOf(function, step.name, step));
    }
  }
  return table;
}

} // namespace lockgap::scan
