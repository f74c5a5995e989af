#include "analyzer/engines/scan/flow/flow.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

using summary::Value;
using Mode = Hold::Mode;

/// A place that is reached with more locksets than this goes on with one that covers them all.
constexpr size_t maxStates = 12;

struct State {
  LocksetId locks = 0;
  PhaseId phase = 0;
  PathFacts facts;
};
using States = std::vector<State>;

class Flow {
public:
  Flow(Behaviours& behaviours, const Function& function)
      : behaviours_(behaviours), program_(behaviours.program()), locksets_(behaviours.locksets),
        phases_(behaviours.phases), function_(function), blocks_(function.blocks.size()) {}

  Behaviour follow() {
    survey();
    enter(0, {});
    while (!pending_.empty())
      visit(pending_.extract(pending_.begin()).value());
    // Only now are the states final, and so each site is noted once.
    isNoting_ = true;
    for (Index block = 0; block < blocks_.size(); ++block)
      visit(block);
    dropUnpairedExits();
    std::ranges::sort(result_.lockChanges);
    result_.lockChanges.erase(std::ranges::unique(result_.lockChanges).begin(),
                              result_.lockChanges.end());
    return std::move(result_);
  }

private:
  struct Arrivals {
    States states;
    bool isCollapsed = false;
  };

  static Text nameOf(const Step& step) {
    return step.name != 0 || step.parameter == summary::noParameter
               ? step.name
               : lockInParameter + step.parameter;
  }

  void survey() {
    for (const Step& step : function_.steps) {
      result_.takesLocks |= step.kind == Step::Kind::Lock;
      if (step.kind == Step::Kind::Lock && step.has(Step::Token))
        tokens_.insert(nameOf(step));
      if (step.kind == Step::Kind::InitLock && nameOf(step) != 0)
        result_.initialised.insert(nameOf(step));
    }
  }

  bool joinInto(State& state, const State& other) {
    const PhaseId before = state.phase;
    state.phase = phases_.joined(state.phase, other.phase);
    return state.facts.join(other.facts) || state.phase != before;
  }

  bool addTo(States& states, State state) {
    const auto same = std::ranges::find(states, state.locks, &State::locks);
    if (same != states.end())
      return joinInto(*same, state);
    states.push_back(std::move(state));
    return true;
  }

  bool collapse(States& states) {
    bool changed = false;
    for (State& all = states.front(); states.size() > 1; states.pop_back()) {
      const LocksetId before = all.locks;
      all.locks = locksets_.joined(all.locks, states.back().locks);
      changed |= joinInto(all, states.back()) || all.locks != before;
    }
    return changed;
  }

  void enter(Index block, State state) {
    Arrivals& target = blocks_[block];
    bool changed = false;
    if (target.isCollapsed) {
      target.states.push_back(std::move(state));
    } else {
      changed = addTo(target.states, std::move(state));
      target.isCollapsed = target.states.size() > maxStates;
    }
    if ((target.isCollapsed && collapse(target.states)) || changed)
      pending_.insert(block);
  }

  void visit(Index index) {
    const summary::Block& block = function_.blocks[index];
    states_ = blocks_[index].states;
    hasVariants_ = false;
    for (step_ = index == 0 ? 0 : function_.blocks[index - 1].end;
         step_ < block.end && !states_.empty(); ++step_)
      take(function_.steps[step_]);

    for (const State& state : states_) {
      if (isNoting_ && block.returns)
        leave(state, block.result);
      for (size_t edge = 0; !isNoting_ && edge < block.edges.size(); ++edge)
        cross(state, block.edges[edge], block.edges[edge].target <= index);
    }
  }

  void cross(State state, const summary::Edge& edge, bool loopsBack) {
    if (!state.facts.assume(function_.values, edge.condition, true))
      return;
    std::vector<Known> assigned;
    assigned.reserve(edge.assignments.size());
    for (const summary::Assignment& assignment : edge.assignments)
      assigned.push_back(state.facts.evaluate(function_.values, assignment.value));
    if (loopsBack)
      state.facts.forgetFrom(function_.values, edge.target);
    for (size_t i = 0; i < assigned.size(); ++i)
      state.facts.set(edge.assignments[i].phi, assigned[i]);
    enter(edge.target, std::move(state));
  }

  Variant variantOf(const State& state) {
    PathFacts precondition = state.facts.aboutParameters(function_.values);
    if (precondition == result_.preconditions.front())
      return {state.locks, state.phase};
    if (precondition != result_.preconditions.back())
      result_.preconditions.push_back(std::move(precondition));
    return {state.locks, state.phase, static_cast<Index>(result_.preconditions.size() - 1)};
  }

  void leave(State state, Index result) {
    for (const Hold& hold : locksets_[state.locks]) {
      // A bit that stays set is more often a flag than a lock.
      if (tokens_.contains(hold.lock) || (hold.isHeld() && hold.replacesCallers) ||
          (hold.mode == Mode::Perhaps && isPaired(hold.lock)))
        state.locks = locksets_.without(state.locks, hold.lock);
    }
    const Known returned = state.facts.evaluate(function_.values, result);
    const auto same = std::ranges::find(leaving_, state.locks, &State::locks);
    if (same == leaving_.end()) {
      result_.exits.push_back({variantOf(state), returned});
      leaving_.push_back(std::move(state));
      return;
    }
    joinInto(*same, state);
    Behaviour::Exit& exit = result_.exits[same - leaving_.begin()];
    exit = {variantOf(*same), exit.result.joined(returned)};
  }

  [[nodiscard]] bool isPaired(Text lock) const {
    return taken_.contains(lock) && released_.contains(lock);
  }

  /// Where a lock is taken and released on conditions that were not seen to be the same, a path
  /// seems to do only one of the two. A real one tells its caller, by its result or its arguments.
  void dropUnpairedExits() {
    const auto found = std::ranges::find(result_.exits, LocksetId{0}, &Variant::locks);
    if (found == result_.exits.end())
      return;
    const Behaviour::Exit balanced = *found;
    std::erase_if(result_.exits, [&](const Behaviour::Exit& exit) {
      const bool isTold = exit.precondition != balanced.precondition ||

                          exit.result != balanced.result;
      return exit.locks != 0 && !isTold &&
             std::ranges::all_of(locksets_[exit.locks],
                                 [&](const Hold& hold) { return isPaired(hold.lock); });
    });
  }

  void noteSite() {
    if (!isNoting_)
      return;
    if (hasVariants_) {
      result_.sites.push_back(result_.sites.back());
      result_.sites.back().step = step_;
      return;
    }
    hasVariants_ = true;
    result_.sites.push_back(
        {step_, static_cast<Index>(result_.variants.size()),
         static_cast<std::uint8_t>(states_.size()),
         states_.size() == 2 && result_.takesLocks &&
             states_[0].facts.differByParameters(function_.values, states_[1].facts)});
    for (const State& state : states_)
      result_.variants.push_back(variantOf(state));
  }

  void noteChange(Text lock, bool releases) {
    (releases ? released_ : taken_).insert(lock);
    if (isNoting_)
      result_.lockChanges.emplace_back(step_, lock);
  }

  /// Replaces each state by those that `change` adds for it.
  template <typename Change> void transform(Change change) {
    States next;
    for (State& state : states_)
      change(std::move(state), next);
    if (next.size() > maxStates)
      collapse(next);
    states_ = std::move(next);
    hasVariants_ = false;
  }

  void take(const Step& step) {
    if (step.isAccess())
      noteSite();
    else if (step.isCall())
      call(step);
    else if (step.kind == Step::Kind::Lock)
      lock(step);
    else if (step.kind == Step::Kind::Unlock)
      unlock(step);
    else if (step.kind != Step::Kind::InitLock)
      require(step);
  }

  void lock(const Step& step) {
    const Text name = nameOf(step);
    // A bit whose word has no name cannot stand for any lock.
    if (step.name == 0 && step.has(Step::Token))
      return;
    noteChange(name, false);
    noteSite();
    const Value& condition = function_.values[step.value];
    transform([&](State state, States& next) {
      if (State failed = state; failed.facts.assume(function_.values, step.value, false)) {
        // What mutex_lock_interruptible() returns is an error number.
        if (condition.kind == Value::Kind::Equal && !step.has(Step::Token) &&
            failed.facts.evaluate(function_.values, condition.b).isZero())
          failed.facts.set(condition.a, {Known::Kind::Negative});
        addTo(next, std::move(failed));
      }
      if (!state.facts.assume(function_.values, step.value, true))
        return;
      for (const summary::Argument& pointer : argumentsOf(function_, step))
        state.facts.set(pointer.value, {Known::Kind::NotZero});
      const Mode mode = step.has(Step::Shared) ? Mode::Shared : Mode::Exclusive;
      state.locks = step.has(Step::Token) ? locksets_.with(state.locks, {name, mode})
                                          : locksets_.afterLock(state.locks, name, mode);
      addTo(next, std::move(state));
    });
  }

  [[nodiscard]] bool anyHolds(Text name) const {
    return std::ranges::any_of(states_, [&](const State& state) {
      const Hold* hold = locksets_.find(state.locks, name);
      return hold != nullptr && hold->mode != Mode::Released;
    });
  }

  /// Most bits that are cleared, and most atomics that are set, are no lock at all.
  [[nodiscard]] bool isSurelyUnlock(const Step& step) const {
    if (step.has(Step::Token))
      return program_.isLock(step.name);
    return step_ + 1 == function_.steps.size() || !function_.steps[step_ + 1].isAccess() ||
           function_.steps[step_ + 1].name != step.name;
  }

  void unlock(const Step& step) {
    Text name = nameOf(step);
    if (step.name == 0 && step.has(Step::Token))
      return;
    if (!anyHolds(name)) {
      if (!isSurelyUnlock(step))
        return;
      if (anyHolds(0))
        name = 0;
      else if (name != 0 && !step.has(Step::Token))
        result_.expected.insert(name);
    }
    const bool isOwn = anyHolds(name);
    noteChange(name, true);
    transform([&](State state, States& next) {
      if (!isOwn || locksets_.find(state.locks, name) != nullptr)
        state.locks = locksets_.afterUnlock(state.locks, name);
      addTo(next, std::move(state));
    });
  }

  void require(const Step& step) {
    const Text name = nameOf(step);
    if (anyHolds(name))
      return;
    if (step.kind == Step::Kind::Require) {
      if (name != 0)
        result_.expected.insert(name);
      return;
    }
    transform([&](State state, States& next) {
      state.locks = locksets_.with(state.locks, {name, Mode::Perhaps});
      addTo(next, std::move(state));
    });
  }

  void startOrStop(const Step& step, const knowledge::Transition& transition) {
    Phase change{static_cast<Activities>(knowledge::activity::all & ~transition.stops),
                 static_cast<Activities>(transition.starts & ~transition.stops),
                 transition.stopsOnRemoval};
    for (const summary::Argument& argument : argumentsOf(function_, step)) {
      const Activities kind = argument.isFunction ? 0 : program_.kindOfItem(argument.name);
      if ((kind & (transition.starts | transition.stops)) == 0)
        continue;
      change.items = {{argument.name, kind, (kind & transition.starts) != 0}};
      change.kept |= kind;
      change.running &= ~kind;
    }
    const PhaseId relative = phases_.intern(std::move(change));
    for (State& state : states_)
      state.phase = phases_.followedBy(state.phase, relative);
    hasVariants_ = false;
  }

  void noteConstants(const Step& call, bool calleeTakesLocks) {
    for (Index at = call.firstArgument; at < call.firstArgument + call.argumentCount; ++at) {
      const Index value = function_.arguments[at].value;
      Known known = states_.front().facts.evaluate(function_.values, value);
      for (size_t i = 1; i < states_.size() && known.isExact(); ++i)
        known = known.joined(states_[i].facts.evaluate(function_.values, value));
      // Flags and NULL decide what a function does. Other numbers are mostly registers and sizes.
      if (known.isExact() && (known.number == 0 || known.number == 1 || calleeTakesLocks))
        result_.constants.push_back({at, known.number});
    }
  }

  /// The name here of a lock that the callee names.
  [[nodiscard]] Text renamed(const Step& call, Text lock) const {
    if (lock < lockInParameter)
      return lock;
    const auto arguments = argumentsOf(function_, call);
    if (lock - lockInParameter >= arguments.size())
      return 0;
    const summary::Argument& argument = arguments[lock - lockInParameter];
    return argument.name != 0 || argument.parameter == summary::noParameter
               ? argument.name
               : lockInParameter + argument.parameter;
  }

  void call(const Step& step) {
    noteSite();
    const std::span<const FunctionId> targets = program_.targetsOf(function_, step_);
    bool changesAnything = false;
    for (const FunctionId target : targets) {
      const Behaviour& callee = behaviours_.of(target);
      for (const Text lock : callee.expected) {
        if (const Text name = renamed(step, lock); name != 0 && !anyHolds(name))
          result_.expected.insert(name);
      }
      changesAnything |= std::ranges::any_of(
          callee.exits, [](const Variant& exit) { return exit.locks != 0 || exit.phase != 0; });
    }
    if (isNoting_ && !targets.empty())
      noteConstants(step, behaviours_.of(targets.front()).takesLocks);
    if (changesAnything)
      transform([&](const State& state, States& next) {
        for (const FunctionId target : targets)
          returnFrom(target, step, state, next);
      });
    if (const knowledge::Transition* transition = program_.transitionAt(function_, step_))
      startOrStop(step, *transition);
  }

  /// False if the arguments rule it out. Else it may tell something about them.
  bool assumeOfArguments(const Function& callee, const PathFacts& precondition, const Step& call,
                         State& state) const {
    const auto arguments = argumentsOf(function_, call);
    PathFacts passed;
    for (const auto& [position, index] : callee.parameters) {
      if (position >= arguments.size())
        continue;
      const Known known = state.facts.evaluate(function_.values, arguments[position].value);
      passed.set(index, known);
      if (known.kind == Known::Kind::Nothing)
        state.facts.set(arguments[position].value, precondition.evaluate(callee.values, index));
    }
    return !precondition.contradicts(callee.values, passed);
  }

  void returnFrom(FunctionId target, const Step& call, const State& state, States& next) {
    const Behaviour& callee = behaviours_.of(target);
    if (callee.exits.empty())
      addTo(next, state);
    for (const Behaviour::Exit& exit : callee.exits) {
      State after = state;
      if (callee.exits.size() > 1) {
        if (!assumeOfArguments(program_.function(target), callee.preconditions[exit.precondition],
                               call, after))
          continue;
        // Only a result that tells which locks are held is worth following.
        after.facts.set(call.value, exit.result);
      }
      for (const Hold& hold : locksets_[exit.locks])
        noteChange(renamed(call, hold.lock),
                   !hold.isHeld() && (hold.mode == Mode::Released || hold.replacesCallers));
      after.locks = locksets_.followedBy(state.locks, exit.locks,
                                         [&](Text lock) { return renamed(call, lock); });
      after.phase = phases_.followedBy(state.phase, exit.phase);
      addTo(next, std::move(after));
    }
  }

  const Behaviours& behaviours_;
  const Program& program_;
  Locksets& locksets_;
  Phases& phases_;
  const Function& function_;
  Behaviour result_;
  std::vector<Arrivals> blocks_;
  std::set<Text> taken_;
  std::set<Text> released_;
  std::set<Text> tokens_;
  std::set<Index> pending_;
  /// One for each of the result's exits.
  States leaving_;
  bool isNoting_ = false;
  /// The last site's variants are still those of the states.
  bool hasVariants_ = false;
  Index step_ = 0;
  States states_;
};

} // namespace

Behaviour followFlow(Behaviours& behaviours, const Function& function) {
  return Flow(behaviours, function).follow();
}

} // namespace lockgap::scan
