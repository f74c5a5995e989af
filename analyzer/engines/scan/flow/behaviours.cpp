#include "analyzer/engines/scan/flow/behaviours.h"

#include "analyzer/engines/scan/flow/flow.h"

namespace lockgap::scan {

namespace {

/// Tarjan's algorithm, with a stack of its own, as chains of calls can be long.
class CallCycles {
public:
  explicit CallCycles(const Program& program)
      : program_(program), numbers_(program.functions().size()), isOpen_(numbers_.size()) {}

  /// Calls `finish` for each function after its callees, as far as cycles allow. Returns the
  /// functions that are in one.
  template <typename Finish> std::unordered_set<FunctionId> visitAll(Finish finish) {
    for (FunctionId root = 0; root < numbers_.size(); ++root) {
      if (numbers_[root] == 0)
        begin(root);
      while (!path_.empty()) {
        if (path_.back().callees.empty()) {
          finish(path_.back().function);
          end();
        } else {
          visitNextCallee();
        }
      }
    }
    return std::move(inCycles_);
  }

private:
  struct Visit {
    FunctionId function = 0;
    std::vector<FunctionId> callees;
    /// The lowest number of an open function that it leads to.
    Index lowest = 0;
  };

  void begin(FunctionId id) {
    numbers_[id] = ++count_;
    isOpen_[id] = true;
    open_.push_back(id);
    path_.push_back({id, program_.calleesOf(id), count_});
  }

  void visitNextCallee() {
    Visit& visit = path_.back();
    const FunctionId callee = visit.callees.back();
    visit.callees.pop_back();
    if (numbers_[callee] == 0) {
      begin(callee);
    } else if (isOpen_[callee]) {
      visit.lowest = std::min(visit.lowest, numbers_[callee]);
      inCycles_.insert(callee);
    }
  }

  void end() {
    const FunctionId id = path_.back().function;
    const Index lowest = path_.back().lowest;
    path_.pop_back();
    if (lowest < numbers_[id]) {
      inCycles_.insert(id);
      path_.back().lowest = std::min(path_.back().lowest, lowest);
      return;
    }
    for (; isOpen_[id]; open_.pop_back())
      isOpen_[open_.back()] = false;
  }

  const Program& program_;
  /// In the order of their visits, from 1.
  std::vector<Index> numbers_;
  Index count_ = 0;
  std::vector<bool> isOpen_;
  std::vector<FunctionId> open_;
  std::vector<Visit> path_;
  std::unordered_set<FunctionId> inCycles_;
};

} // namespace

Behaviours::Behaviours(const Program& program)
    : program_(program), behaviours_(program.functions().size()) {
  recursive_ = CallCycles(program).visitAll([this](FunctionId id) { summarise(id); });
}

void Behaviours::summarise(FunctionId id) {
  const Function& function = program_.function(id);
  Behaviour behaviour = followFlow(*this, function);
  const Privacy returned = privacyOf(function, function.returnedObject);
  behaviour.returnsPrivate = returned.isPrivate;
  behaviour.returnedParameter = returned.parameter;
  for (Index index = 0; index < function.steps.size(); ++index) {
    const Step& step = function.steps[index];
    if (step.name == 0)
      behaviour.namelessParameters.insert(step.parameter);
    for (const FunctionId callee : program_.targetsOf(function, index)) {
      for (const std::uint8_t position : behaviours_[callee].namelessParameters) {
        if (position < step.argumentCount)
          behaviour.namelessParameters.insert(argumentsOf(function, step)[position].parameter);
      }
    }
  }
  behaviours_[id] = std::move(behaviour);
}

Privacy Behaviours::privacyOf(const Function& function, Index index) const {
  using Kind = summary::Object::Kind;
  const summary::Object& object = function.objects[index];
  if (object.kind == Kind::Parameter)
    return {false, static_cast<std::uint8_t>(std::min<Index>(object.origin, summary::noParameter))};
  if (object.kind == Kind::Element)
    return privacyOf(function, object.origin);
  if (object.kind != Kind::Result)
    return {object.kind == Kind::Stack || object.kind == Kind::Allocation};

  const Step& call = function.steps[object.origin];
  const std::span<const FunctionId> targets = program_.targetsOf(function, object.origin);
  if (targets.empty())
    return {program_.isAmong(&knowledge::Table::privateResults, call.name)};
  const Behaviour& callee = behaviours_[targets.front()];
  const auto arguments = argumentsOf(function, call);
  if (callee.returnedParameter >= arguments.size() ||
      arguments[callee.returnedParameter].object >= index)
    return {callee.returnsPrivate};
  return privacyOf(function, arguments[callee.returnedParameter].object);
}

} // namespace lockgap::scan
