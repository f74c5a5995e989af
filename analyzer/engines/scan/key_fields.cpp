#include "analyzer/engines/scan/key_fields.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

std::vector<FunctionId> calleesOf(const Program& program, const Function& function) {
  std::vector<FunctionId> callees;
  for (const Step& step : function.steps) {
    if (step.kind == Step::Kind::Call)
      callees.push_back(program.find(function.unit, step.name));
    else if (step.kind == Step::Kind::IndirectCall)
      std::ranges::copy(program.functionsIn(step.name, function.unit), std::back_inserter(callees));
  }
  for (const summary::Argument& argument : function.arguments) {
    if (argument.isFunction)
      callees.push_back(program.find(function.unit, argument.name));
  }
  std::erase(callees, noFunction);
  return callees;
}

bool has(const Function& function, Step::Kind kind) {
  return std::ranges::any_of(function.steps, [&](const Step& step) {
    return step.kind == kind && !step.has(Step::Token);
  });
}

bool mayReturnNew(const Function& function) {
  const summary::Object::Kind kind = function.objects[function.returnedObject].kind;
  return kind == summary::Object::Kind::Allocation || kind == summary::Object::Kind::Result;
}

/// Whether some path from a lock reaches a return with no unlock on it.
bool mayReturnLocked(const Function& function) {
  std::vector<bool> arrivesLocked(function.blocks.size());
  Index step = 0;
  for (Index index = 0; index < function.blocks.size(); ++index) {
    const summary::Block& block = function.blocks[index];
    bool isLocked = arrivesLocked[index];
    for (; step < block.end; ++step) {
      const Step& each = function.steps[step];
      if ((each.kind == Step::Kind::Lock || each.kind == Step::Kind::Unlock) &&
          !each.has(Step::Token))
        isLocked = each.kind == Step::Kind::Lock;
    }
    if (isLocked && block.returns)
      return true;
    for (const summary::Edge& edge : block.edges)
      arrivesLocked[edge.target] = arrivesLocked[edge.target] || isLocked;
  }
  return false;
}

} // namespace

KeyFields::KeyFields(const Program& program, Follow follow)
    : isKey_(program.textCount(), follow == Follow::AllFields),
      matters_(program.functions().size()) {
  const size_t count = matters_.size();
  std::vector<std::vector<FunctionId>> callers(count);
  std::vector<bool> locks(count);
  for (FunctionId id = 0; id < count; ++id) {
    const Function& function = program.function(id);
    locks[id] = has(function, Step::Kind::Lock) || has(function, Step::Kind::Require);
    for (const FunctionId callee : calleesOf(program, function))
      callers[callee].push_back(id);
  }
  // Calling a wrapper is taking a lock, and a wrapper may be wrapped in turn.
  for (FunctionId id = 0; id < count; ++id) {
    if (!mayReturnLocked(program.function(id)))
      continue;
    for (const FunctionId caller : callers[id]) {
      locks[caller] = true;
      for (const FunctionId outer : callers[caller])
        locks[outer] = true;
    }
  }

  std::vector<FunctionId> pending;
  for (FunctionId id = 0; id < count; ++id) {
    if (locks[id] ||
        std::ranges::any_of(callers[id], [&](FunctionId caller) { return locks[caller]; }))
      noteWrites(program.function(id));
  }
  for (Text field = 0; field < isKey_.size(); ++field)
    isKey_[field] = isKey_[field] && !program.isMadeByMacro(field);
  for (FunctionId id = 0; id < count; ++id) {
    if (mattersItself(program, program.function(id)))
      pending.push_back(id);
  }
  while (!pending.empty()) {
    const FunctionId id = pending.back();
    pending.pop_back();
    if (matters_[id])
      continue;
    matters_[id] = true;
    pending.insert(pending.end(), callers[id].begin(), callers[id].end());
  }
}

void KeyFields::noteWrites(const Function& function) {
  for (const Step& step : function.steps) {
    if (step.kind == Step::Kind::Write)
      isKey_[step.name] = true;
  }
  // A callee may write what it is given the address of.
  for (const summary::Argument& argument : function.arguments)
    isKey_[argument.name] = isKey_[argument.name] || !argument.isFunction;
}

bool KeyFields::mattersItself(const Program& program, const Function& function) const {
  return mayReturnNew(function) || std::ranges::any_of(function.steps, [&](const Step& step) {
           if (step.isAccess())
             return isKey_[step.name];
           if (step.kind == Step::Kind::Call)
             return program.transitionOf(step.name) != nullptr;
           return step.kind != Step::Kind::IndirectCall || step.parameter != summary::noParameter;
         });
}

} // namespace lockgap::scan
