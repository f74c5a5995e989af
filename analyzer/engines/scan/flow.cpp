#include "analyzer/engines/scan/flow.h"

#include "analyzer/base/knowledge/knowledge.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

using summary::Object;
using summary::Value;
using Mode = Hold::Mode;

/// A block that is reached with more locksets than this goes on with one that covers them all.
constexpr size_t maxStates = 12;

struct State {
  LocksetId locks = 0;
  Activities running = 0;
  PathFacts facts;
};
using States = std::vector<State>;

bool joinInto(State& state, const State& other) {
  const Activities before = state.running;
  state.running &= other.running;
  return state.facts.join(other.facts) || state.running != before;
}

bool addTo(States& states, State state) {
  const auto same = std::ranges::find(states, state.locks, &State::locks);
  if (same != states.end())
    return joinInto(*same, state);
  states.push_back(std::move(state));
  return true;
}

class Flow {
public:
  Flow(Contexts& contexts, Node& node)
      : contexts_(contexts), program_(contexts.program()), locksets_(contexts.locksets()),
        node_(node), situation_(*node.situation), function_(program_.function(situation_.function)),
        blocks_(function_.blocks.size()), privateResults_(function_.steps.size()),
        takesLocks_(takesLocks(function_)) {}

  void follow() {
    enter(0, startingState());
    while (!pending_.empty())
      visit(pending_.extract(pending_.begin()).value());
    for (Visit& block : blocks_) {
      node_.touches.insert(node_.touches.end(), block.touches.begin(), block.touches.end());
      node_.calls.insert(node_.calls.end(), block.calls.begin(), block.calls.end());
    }
    node_.touches.shrink_to_fit();
    node_.lockChanges.assign(lockChanges_.begin(), lockChanges_.end());
    node_.sections.assign(sections_.begin(), sections_.end());
    node_.returnsPrivate = isPrivate(function_.returnedObject);
  }

private:
  /// What the latest visit of a block found.
  struct Visit {
    States arriving;
    bool isCollapsed = false;
    std::vector<Touch> touches;
    std::vector<std::pair<Index, NodeId>> calls;
  };

  static bool takesLocks(const Function& function) {
    return std::ranges::count(function.steps, Step::Kind::Lock, &Step::kind) != 0;
  }

  [[nodiscard]] Passed passed(unsigned position) const {
    const auto found = std::ranges::find(situation_.arguments, position, &Passed::position);
    return found == situation_.arguments.end() ? Passed() : *found;
  }

  [[nodiscard]] Text nameOf(const Step& step) const {
    return step.name != 0 ? step.name : passed(step.parameter).name;
  }

  [[nodiscard]] bool isPrivate(Index index) const {
    const Object& object = function_.objects[index];
    if (object.kind == Object::Kind::Parameter)
      return passed(object.origin).isPrivate;
    if (object.kind == Object::Kind::Result)
      return privateResults_[object.origin];
    return object.kind == Object::Kind::Stack || object.kind == Object::Kind::Allocation;
  }

  State startingState() {
    State state{situation_.locks, situation_.running, {}};
    for (Index index = 0; index < function_.values.size(); ++index) {
      if (function_.values[index].kind == Value::Kind::Parameter)
        state.facts.set(index, passed(function_.values[index].number).number);
    }
    // The fields that it sets before it gets to the lock are no more shared than those after.
    for (const Step& step : function_.steps) {
      if (step.kind == Step::Kind::InitLock && state.running != 0 &&
          locksets_.find(state.locks, nameOf(step)) == nullptr && nameOf(step) != 0) {
        state.locks = locksets_.with(state.locks, {nameOf(step), Mode::Initialising});
        initialised_.insert(nameOf(step));
      }
    }
    return state;
  }

  void enter(Index block, State state) {
    Visit& target = blocks_[block];
    bool changed = false;
    if (!target.isCollapsed) {
      changed = addTo(target.arriving, std::move(state));
      target.isCollapsed = target.arriving.size() > maxStates;
    } else {
      target.arriving.push_back(std::move(state));
    }
    for (; target.isCollapsed && target.arriving.size() > 1; target.arriving.pop_back()) {
      State& all = target.arriving.front();
      const LocksetId before = all.locks;
      all.locks = locksets_.joined(all.locks, target.arriving.back().locks);
      changed |= joinInto(all, target.arriving.back()) || all.locks != before;
    }
    if (changed)
      pending_.insert(block);
  }

  void visit(Index index) {
    const summary::Block& block = function_.blocks[index];
    visit_ = &blocks_[index];
    visit_->touches.clear();
    visit_->calls.clear();
    states_ = visit_->arriving;
    for (step_ = index == 0 ? 0 : function_.blocks[index - 1].end;
         step_ < block.end && !states_.empty(); ++step_)
      take(function_.steps[step_]);

    for (const State& state : states_) {
      if (block.returns)
        leave(state, block.result);
      for (const summary::Edge& edge : block.edges)
        cross(state, edge, edge.target <= index);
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

  void leave(const State& state, Index result) {
    Exit exit{state.locks, state.running, state.facts.evaluate(function_.values, result)};
    // A bit that stays set is more often a flag than a lock.
    for (const Step& step : function_.steps) {
      if (step.kind == Step::Kind::Lock && step.has(Step::Token) &&
          locksets_.find(situation_.locks, nameOf(step)) == nullptr)
        exit.locks = locksets_.without(exit.locks, nameOf(step));
    }
    // Set-up lasts for the function that initialises the lock, and for its caller.
    for (const Hold& hold : locksets_[exit.locks]) {
      if (hold.mode == Mode::Initialising && !initialised_.contains(hold.lock) &&
          locksets_.find(situation_.locks, hold.lock) == nullptr)
        exit.locks = locksets_.without(exit.locks, hold.lock);
    }
    const auto same = std::ranges::find(node_.exits, exit.locks, &Exit::locks);
    if (same == node_.exits.end()) {
      node_.exits.push_back(exit);
    } else {
      same->running &= exit.running;
      same->result = same->result.joined(exit.result);
    }
  }

  /// One state for all paths. Code that takes a lock only sometimes usually knows why, unless the
  /// choice is its caller's.
  State overview() {
    State all{states_.front().locks, states_.front().running, {}};
    for (const State& state : states_) {
      all.locks = locksets_.joined(all.locks, state.locks);
      all.running &= state.running;
    }
    if (states_.size() == 2 && takesLocks_ && situation_.caller < Caller::Unknown &&
        states_[0].facts.differByParameters(function_.values, states_[1].facts)) {
      const bool firstHoldsLess =
          locksets_[states_[0].locks].size() < locksets_[states_[1].locks].size();
      all.locks = states_[firstHoldsLess ? 0 : 1].locks;
    }
    return all;
  }

  /// Replaces each state by those that `change` adds for it.
  template <typename Change> void transform(Change change) {
    States next;
    for (State& state : states_)
      change(std::move(state), next);
    states_ = std::move(next);
  }

  void take(const Step& step) {
    if (step.isAccess())
      touch(step);
    else if (step.isCall())
      call(step);
    else if (step.kind == Step::Kind::Lock)
      lock(step);
    else if (step.kind == Step::Kind::Unlock)
      unlock(step);
    else if (step.kind != Step::Kind::InitLock)
      require(step);
  }

  void touch(const Step& step) {
    const Text field = nameOf(step);
    if (field == 0 || !contexts_.keyFields().contains(field) ||
        (isPrivate(step.object) && !step.has(Step::Published)))
      return;
    const Object& object = function_.objects[step.object];
    Text home = step.enclosing;
    if (home == 0 && step.name != 0 && object.kind == Object::Kind::Parameter)
      home = passed(object.origin).name;
    const State all = overview();
    visit_->touches.push_back({step_, field, home, all.locks, all.running});
  }

  void noteSection(Text lock) {
    const auto isLock = [&](const Hold& hold) {
      return !program_.text(hold.lock).starts_with(turnPrefix);
    };
    for (const State& state : states_) {
      if (lock != 0 || std::ranges::any_of(locksets_[state.locks], isLock))
        sections_.insert({step_, lock, state.locks});
    }
  }

  void lock(const Step& step) {
    const Text name = nameOf(step);
    // A bit whose word has no name cannot stand for any lock.
    if (name == 0 && step.has(Step::Token))
      return;
    lockChanges_.emplace(step_, name);
    if (name != 0)
      noteSection(name);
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
    return std::ranges::any_of(
        states_, [&](const State& state) { return locksets_.find(state.locks, name) != nullptr; });
  }

  void unlock(const Step& step) {
    Text name = nameOf(step);
    if (name == 0 && step.has(Step::Token))
      return;
    if (!anyHolds(name) && !step.has(Step::Token)) {
      if (name != 0)
        node_.expected.insert(name);
      if (situation_.locks == 0 || locksets_.find(situation_.locks, 0) == nullptr)
        name = 0;
    }
    if (!anyHolds(name))
      return;
    lockChanges_.emplace(step_, name);
    transform([&](State state, States& next) {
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
        node_.expected.insert(name);
      return;
    }
    transform([&](State state, States& next) {
      state.locks = locksets_.with(state.locks, {name, Mode::Perhaps});
      addTo(next, std::move(state));
    });
  }

  [[nodiscard]] std::vector<FunctionId> targetsOf(const Step& step) const {
    if (step.kind == Step::Kind::IndirectCall && step.name != 0)
      return program_.functionsIn(step.name, function_.unit);
    const FunctionId target = step.kind == Step::Kind::Call
                                  ? program_.find(function_.unit, step.name)
                                  : passed(step.parameter).function;
    return target == noFunction ? std::vector<FunctionId>() : std::vector{target};
  }

  [[nodiscard]] Known numberFor(const summary::Argument& argument, const Function& callee,
                                unsigned position) const {
    const bool matters = std::ranges::any_of(callee.values, [&](const Value& value) {
      return value.kind == Value::Kind::Parameter && value.number == position;
    });
    Known number =
        matters ? states_.front().facts.evaluate(function_.values, argument.value) : Known();
    for (size_t i = 1; i < states_.size() && number.isExact(); ++i)
      number = number.joined(states_[i].facts.evaluate(function_.values, argument.value));
    // Flags and NULL decide what a function does. Other numbers are mostly registers and sizes.
    const bool decides = number.number == 0 || number.number == 1 || takesLocks(callee);
    return number.isExact() && decides ? number : Known();
  }

  [[nodiscard]] std::vector<Passed> argumentsFor(const Step& step, const Function& callee) const {
    std::vector<Passed> all;
    std::uint8_t position = 0;
    for (const summary::Argument& argument : argumentsOf(function_, step)) {
      Passed one = passed(argument.parameter);
      one.position = position;
      one.isPrivate = isPrivate(argument.object);
      one.number = numberFor(argument, callee, position);
      if (argument.isFunction)
        one.function = program_.find(function_.unit, argument.name);
      else if (argument.name != 0)
        one.name = argument.name;
      if (one != Passed{position})
        all.push_back(one);
      if (++position == summary::noParameter)
        break;
    }
    return all;
  }

  void startOrStop(const Step& step) {
    const knowledge::Transition* change =
        step.kind == Step::Kind::Call ? program_.transitionOf(step.name) : nullptr;
    if (change == nullptr)
      return;
    const Activities stops = change->stops | (situation_.removes ? change->stopsOnRemoval : 0);
    for (State& state : states_)
      state.running = (state.running | change->starts) & ~stops;
  }

  void call(const Step& step) {
    std::vector<FunctionId> targets = targetsOf(step);
    if (targets.empty() || !contexts_.keyFields().matters(targets.front()))
      noteSection(0);
    if (targets.empty()) {
      startOrStop(step);
      privateResults_[step_] =
          step.value != 0 && function_.values[step.value].isPointer &&
          knowledge::matchesAny(knowledge::table().privateResults, program_.text(step.name));
    }
    std::erase_if(targets,
                  [&](FunctionId target) { return !contexts_.keyFields().matters(target); });
    if (targets.empty())
      return;
    const State all = overview();
    std::vector<Exit> exits;
    bool returnsPrivate = false;
    for (const FunctionId target : targets) {
      const NodeId id =
          contexts_.nodeFor({target, all.locks, situation_.activity, all.running, situation_.caller,
                             situation_.removes, argumentsFor(step, program_.function(target))});
      if (id == noNode || !contexts_.node(id).isFinished) {
        exits.push_back({all.locks, all.running, {}});
        continue;
      }
      visit_->calls.emplace_back(step_, id);
      const Node& callee = contexts_.node(id);
      exits.insert(exits.end(), callee.exits.begin(), callee.exits.end());
      node_.expected.insert(callee.expected.begin(), callee.expected.end());
      returnsPrivate |= callee.returnsPrivate;
    }
    privateResults_[step_] = returnsPrivate;
    returnWith(exits, all.locks, step);
  }

  void returnWith(const std::vector<Exit>& exits, LocksetId before, const Step& step) {
    for (const Exit& exit : exits) {
      for (const auto& [from, to] :
           {std::pair(before, exit.locks), std::pair(exit.locks, before)}) {
        for (const Hold& hold : locksets_[from]) {
          if (locksets_.find(to, hold.lock) == nullptr)
            lockChanges_.emplace(step_, hold.lock);
        }
      }
    }
    transform([&](const State& state, States& next) {
      for (const Exit& exit : exits) {
        State after{locksets_.changedLike(state.locks, before, exit.locks), exit.running,
                    state.facts};
        // Only a result that tells which locks are held is worth following.
        after.facts.set(step.value, exits.size() > 1 ? exit.result : Known());
        addTo(next, std::move(after));
      }
    });
  }

  Contexts& contexts_;
  const Program& program_;
  Locksets& locksets_;
  Node& node_;
  const Situation& situation_;
  const Function& function_;
  std::vector<Visit> blocks_;
  std::vector<bool> privateResults_;
  bool takesLocks_;
  std::set<Text> initialised_;
  std::set<Index> pending_;
  std::set<std::pair<Index, Text>> lockChanges_;
  std::set<Section> sections_;
  Visit* visit_ = nullptr;
  Index step_ = 0;
  States states_;
};

} // namespace

void followFlow(Contexts& contexts, Node& node) {
  Flow(contexts, node).follow();
}

} // namespace lockgap::scan
