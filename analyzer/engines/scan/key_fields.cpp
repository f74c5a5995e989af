#include "analyzer/engines/scan/key_fields.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

std::vector<std::vector<FunctionId>> callersOfEach(const Program& program) {
  std::vector<std::vector<FunctionId>> callers(program.functions().size());
  for (FunctionId id = 0; id < callers.size(); ++id) {
    const Function& function = program.function(id);
    for (const FunctionId callee : program.calleesOf(id))
      callers[callee].push_back(id);
    for (const summary::Argument& argument : function.arguments) {
      const FunctionId passed =
          argument.isFunction ? program.find(function.unit, argument.name) : noFunction;
      if (passed != noFunction)
        callers[passed].push_back(id);
    }
  }
  return callers;
}

bool has(const Function& function, Step::Kind kind) {
  return std::ranges::any_of(function.steps, [&](const Step& step) {
    return step.kind == kind && !step.has(Step::Token);
  });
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

/// Those that take or assert a lock, and what they call directly or through one other.
std::vector<bool> functionsNearLocks(const Program& program,
                                     const std::vector<std::vector<FunctionId>>& callers) {
  std::vector<bool> isNear(callers.size());
  for (FunctionId id = 0; id < callers.size(); ++id) {
    const Function& function = program.function(id);
    isNear[id] =
        isNear[id] || has(function, Step::Kind::Lock) || has(function, Step::Kind::Require);
    if (!mayReturnLocked(function))
      continue;
    // Calling a wrapper is taking a lock, and a wrapper may be wrapped in turn.
    for (const FunctionId caller : callers[id]) {
      isNear[caller] = true;
      for (const FunctionId outer : callers[caller])
        isNear[outer] = true;
    }
  }
  for (int calls = 0; calls < 2; ++calls) {
    const std::vector<bool> wasNear = isNear;
    for (FunctionId id = 0; id < callers.size(); ++id)
      isNear[id] = wasNear[id] ||
                   std::ranges::any_of(callers[id], [&](FunctionId each) { return wasNear[each]; });
  }
  return isNear;
}

} // namespace

KeyFields::KeyFields(const Program& program, Follow follow)
    : isKey_(program.textCount(), true), matters_(program.functions().size()) {
  const std::vector<std::vector<FunctionId>> callers = callersOfEach(program);
  if (follow == Follow::KeyFields)
    findKeys(program, callers);
  for (Text field = 0; field < isKey_.size(); ++field)
    isKey_[field] = isKey_[field] && !program.isMadeByMacro(field);
  std::vector<FunctionId> pending;
  for (FunctionId id = 0; id < matters_.size(); ++id) {
    if (mattersItself(program.function(id)))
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

void KeyFields::findKeys(const Program& program,
                         const std::vector<std::vector<FunctionId>>& callers) {
  const std::vector<bool> isNear = functionsNearLocks(program, callers);
  std::vector<bool> isUsedNear(isKey_.size());
  std::vector<bool> isWritten(isKey_.size());
  for (FunctionId id = 0; id < callers.size(); ++id) {
    const auto note = [&](Text field, bool writes) {
      isUsedNear[field] = isUsedNear[field] || isNear[id];
      isWritten[field] = isWritten[field] || writes;
    };
    for (const Step& step : program.function(id).steps) {
      if (step.isAccess())
        note(step.name, step.kind == Step::Kind::Write);
    }
    // A callee may write what it is given the address of.
    for (const summary::Argument& argument : program.function(id).arguments) {
      if (!argument.isFunction)
        note(argument.name, true);
    }
  }
  for (Text field = 0; field < isKey_.size(); ++field)
    isKey_[field] = isUsedNear[field] && isWritten[field];
  // A write under another name changes these too.
  for (const auto& [field, span] : program.spans())
    isKey_[field] = isUsedNear[field] || isWritten[field];
  for (const auto& [field, lock] : program.annotations())
    isKey_[field] = true;
  isKey_[0] = true;
}

bool KeyFields::mattersItself(const Function& function) const {
  return std::ranges::any_of(function.steps, [&](const Step& step) {
    if (step.isAccess())
      return isKey_[step.name];
    return !step.isCall() || step.parameter != summary::noParameter;
  });
}

} // namespace lockgap::scan
