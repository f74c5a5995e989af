#include "analyzer/engines/scan/contexts.h"

#include <algorithm>

namespace lockgap::scan {

/// Makes a node from its function's behaviour.
class Contexts::Filling {
public:
  Filling(Contexts& contexts, NodeId id)
      : contexts_(contexts), program_(contexts.program_), locksets_(contexts.behaviours_.locksets),
        id_(id), node_(contexts.nodes_[id]), context_(*node_.context),
        entry_(contexts.entries_[context_.entry]), function_(program_.function(context_.function)),
        behaviour_(contexts.behaviours_.of(context_.function)) {
    for (const auto& [position, value] : function_.parameters)
      known_.set(value, passed(position).number);
    if (!contexts.phase(context_.phase).letsNone())
      noteInitialised();
  }

  void fill() {
    for (const auto& [step, lock] : behaviour_.lockChanges) {
      node_.lockChanges.emplace_back(step, renamed(lock));
      node_.changedLocks.push_back(renamed(lock));
    }
    std::ranges::sort(node_.changedLocks);
    node_.changedLocks.erase(std::ranges::unique(node_.changedLocks).begin(),
                             node_.changedLocks.end());
    for (const Behaviour::Site& site : behaviour_.sites) {
      const Step& step = function_.steps[site.step];
      if (step.isAccess())
        touch(site, step);
      else if (step.isCall())
        call(site, step);
      else if (const Text lock = nameOf(step); lock != 0 && reach(site))
        noteSection(site.step, lock);
    }
    node_.touches.shrink_to_fit();
  }

private:
  struct Absolute {
    LocksetId relative = 0;
    LocksetId locks = 0;
  };

  [[nodiscard]] Passed passed(unsigned position) const {
    const auto found = std::ranges::find(context_.arguments, position, &Passed::position);
    return found == context_.arguments.end() ? Passed() : *found;
  }

  [[nodiscard]] Text renamed(Text lock) const {
    return lock < lockInParameter ? lock : passed(lock - lockInParameter).name;
  }

  /// Set-up lasts for the function that initialises a lock and for its caller: the fields that they
  /// set before they get to the lock are no more shared than those after.
  void noteInitialised() {
    const auto note = [&](Text lock) {
      if (lock != 0 && lock < lockInParameter && locksets_.find(onEntry_, lock) == nullptr)
        onEntry_ = locksets_.with(onEntry_, {lock, Hold::Mode::Initialising});
    };
    for (const Text lock : behaviour_.initialised)
      note(renamed(lock));
    for (const FunctionId callee : program_.calleesOf(context_.function))
      std::ranges::for_each(contexts_.behaviours_.of(callee).initialised, note);
  }

  [[nodiscard]] Text nameOf(const Step& step) const {
    return step.name != 0 ? step.name : passed(step.parameter).name;
  }

  [[nodiscard]] bool isPrivate(Index object) const {
    const Privacy privacy = contexts_.behaviours_.privacyOf(function_, object);
    return privacy.isPrivate || passed(privacy.parameter).isPrivate;
  }

  /// A function has few locksets, and many sites.
  LocksetId absolute(LocksetId relative) {
    const auto known = std::ranges::find(absolutes_, relative, &Absolute::relative);
    if (known != absolutes_.end())
      return known->locks;
    const LocksetId locks = locksets_.absolute(
        locksets_.followedBy(onEntry_, relative, [&](Text lock) { return renamed(lock); }));
    return absolutes_.emplace_back(Absolute{relative, locks}).locks;
  }

  /// Finds the locks and the phase at a site. False if the arguments keep it from being reached.
  bool reach(const Behaviour::Site& site) {
    if (site.firstVariant == reached_)
      return !ways_.empty();
    reached_ = site.firstVariant;
    ways_.clear();
    Phases& phases = contexts_.behaviours_.phases;
    for (const Variant& variant : behaviour_.variantsOf(site)) {
      if (behaviour_.preconditions[variant.precondition].contradicts(function_.values, known_))
        continue;
      const LocksetId locks = absolute(variant.locks);
      const PhaseId phase = phases.followedBy(context_.phase, variant.phase, entry_.kind->removes);
      locks_ = ways_.empty() ? locks : locksets_.joined(locks_, locks);
      phase_ = ways_.empty() ? phase : phases.joined(phase_, phase);
      ways_.push_back(locks);
    }
    // Code that takes a lock only sometimes usually knows why, unless the choice is its caller's.
    if (site.isCallersChoice && ways_.size() == 2 && entry_.caller < Caller::Unknown)
      locks_ = std::ranges::min(ways_, {}, [&](LocksetId id) { return locksets_[id].size(); });
    // A bit that is set on some paths only is a flag, and no lock.
    for (const Hold& hold : locksets_[locks_]) {
      if (hold.mode == Hold::Mode::Perhaps && program_.isToken(hold.lock))
        locks_ = locksets_.without(locks_, hold.lock);
    }
    return !ways_.empty();
  }

  void touch(const Behaviour::Site& site, const Step& step) {
    const Text field = nameOf(step);
    if (field == 0 || !contexts_.keyFields_.contains(field) ||
        (isPrivate(step.object) && !step.has(Step::Published)) || !reach(site))
      return;
    const summary::Object& object = function_.objects[step.object];
    const std::span<const Text> members = program_.membersAround(step);
    Text enclosing = members.empty() ? 0 : members.front();
    if (enclosing == 0 && step.name != 0 && object.kind == summary::Object::Kind::Parameter)
      enclosing = passed(object.origin).name;
    // It was given a member, and has stepped back to the struct with container_of().
    if (program_.ownerOf(enclosing) == program_.ownerOf(field))
      enclosing = 0;
    node_.touches.push_back({site.step, field, enclosing, locks_, phase_});
  }

  void noteSection(Index step, Text lock) {
    const auto isLock = [&](const Hold& hold) { return !program_.isTurn(hold.lock); };
    for (const LocksetId held : ways_) {
      if (lock != 0 || std::ranges::any_of(locksets_[held], isLock))
        node_.sections.push_back({step, lock, held});
    }
  }

  [[nodiscard]] Known numberFor(Index argument, const Function& callee, unsigned position) const {
    if (!callee.parameters.contains(position))
      return {};
    const auto constant = std::ranges::lower_bound(behaviour_.constants, argument, {},
                                                   &Behaviour::Constant::argument);
    if (constant != behaviour_.constants.end() && constant->argument == argument)
      return Known::exactly(constant->number);
    const Known known = known_.evaluate(function_.values, function_.arguments[argument].value);
    return known.isZero() || known == Known::exactly(1) ? known : Known();
  }

  [[nodiscard]] std::vector<Passed> argumentsFor(const Step& step, const Function& callee) const {
    std::vector<Passed> all;
    std::uint8_t position = 0;
    for (const summary::Argument& argument : argumentsOf(function_, step)) {
      Passed one = passed(argument.parameter);
      one.position = position;
      one.isPrivate = isPrivate(argument.object);
      one.number = numberFor(step.firstArgument + position, callee, position);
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

  /// Each round of a recursion could add its locks, in any combination.
  [[nodiscard]] bool isUnderWay(FunctionId function) const {
    if (!contexts_.behaviours_.isRecursive(function))
      return false;
    const Node* node = &node_;
    while (node->context->function != function && node->depth > 1)
      node = &contexts_.nodes_[node->callers.front().first];
    return node->context->function == function;
  }

  void call(const Behaviour::Site& site, const Step& step) {
    if (!reach(site))
      return;
    std::span<const FunctionId> targets = program_.targetsOf(function_, site.step);
    const FunctionId pointedTo = step.name == 0 ? passed(step.parameter).function : noFunction;
    if (pointedTo != noFunction)
      targets = {&pointedTo, 1};
    if (targets.empty() || !contexts_.keyFields_.matters(targets.front()))
      noteSection(site.step, 0);
    for (const FunctionId target : targets) {
      if (!contexts_.keyFields_.matters(target) || isUnderWay(target))
        continue;
      const NodeId id = contexts_.nodeFor(
          {target, context_.entry, phase_, locks_, argumentsFor(step, program_.function(target))});
      if (id == noNode)
        continue;
      node_.calls.emplace_back(site.step, id);
      Node& callee = contexts_.nodes_[id];
      callee.callers.emplace_back(id_, site.step);
      if (callee.depth == 0) {
        callee.depth = node_.depth + 1;
        callee.bestEntry = node_.bestEntry;
      }
    }
  }

  Contexts& contexts_;
  const Program& program_;
  Locksets& locksets_;
  NodeId id_;
  Node& node_;
  const Context& context_;
  const Entry& entry_;
  const Function& function_;
  const Behaviour& behaviour_;
  LocksetId onEntry_ = context_.locks;
  std::vector<Absolute> absolutes_;
  /// Of the parameters.
  PathFacts known_;
  /// What reach() found last, and for which variants.
  Index reached_ = ~Index{0};
  std::vector<LocksetId> ways_;
  LocksetId locks_ = 0;
  PhaseId phase_ = 0;
};

Contexts::Contexts(Program& program, Budget budget, Follow follow)
    : program_(program), budget_(budget), keyFields_(program, follow), behaviours_(program),
      entries_(findEntries(program, behaviours_.locksets)), known_(program.functions().size()),
      calledWith_(known_.size()) {
  for (Index entry = 0; entry < entries_.size(); ++entry)
    start(entry);
  followCalls();
  // What they do under a lock is still evidence.
  for (FunctionId id = 0; id < known_.size(); ++id) {
    if (known_[id].empty() && keyFields_.matters(id) &&
        (program.function(id).isAddressTaken || program.isPassedOn(id) ||
         !program.slotsOf(id).empty())) {
      entries_.push_back(untracedEntry(program, id));
      start(entries_.size() - 1);
      followCalls();
    }
  }
  for (Index entry = 0; entry < roots_.size(); ++entry)
    spread(entry, roots_[entry]);
}

void Contexts::start(Index index) {
  const Entry& entry = entries_[index];
  Locksets& locksets = behaviours_.locksets;
  const auto running = static_cast<Activities>(knowledge::activity::all & ~entry.kind->stopped);
  Context context{entry.function, firstEntries_.try_emplace(entry.likeness(), index).first->second,
                  behaviours_.phases.intern({0, running}), entry.locks};
  for (const std::uint8_t position : entry.ownArguments)
    context.arguments.push_back({.position = position, .isPrivate = true});
  const std::vector<Step>& steps = program_.function(entry.function).steps;
  // Its __must_hold() names something that could not be found.
  if (!steps.empty() && steps.front().kind == Step::Kind::Require && steps.front().name == 0)
    context.locks = locksets.with(context.locks, {0, Hold::Mode::Perhaps});

  // It relies on a lock that it never takes. If its caller could hold that, it must.
  const Behaviour& behaviour = behaviours_.of(entry.function);
  for (const Text lock : behaviour.expected) {
    if (lock >= lockInParameter || locksets.find(context.locks, lock) != nullptr)
      continue;
    const bool isStatedHere = std::ranges::any_of(steps, [&](const Step& step) {
      return step.name == lock &&
             (step.kind == Step::Kind::Unlock || step.kind == Step::Kind::Require);
    });
    const bool isTakenHere = std::ranges::any_of(steps, [&](const Step& step) {
      return step.name == lock && step.kind == Step::Kind::Lock;
    });
    if (isStatedHere && !isTakenHere)
      context.locks = locksets.with(context.locks, {lock, Hold::Mode::Exclusive});
    else if (isStatedHere || entry.caller >= Caller::Unknown ||
             (entry.caller == Caller::Core && program_.declarationOf(lock).empty()))
      context.locks = locksets.with(context.locks, {lock, Hold::Mode::Perhaps});
  }
  if (behaviour.exits.size() == 1) {
    for (const Hold& hold : locksets[behaviour.exits.front().locks]) {
      if (hold.isHeld())
        leftHeld_.insert(hold.lock);
    }
  }
  const NodeId root = roots_.emplace_back(nodeFor(std::move(context)));
  if (root != noNode && nodes_[root].depth == 0) {
    nodes_[root].depth = 1;
    nodes_[root].bestEntry = index;
  }
}

/// Nested locks come in any combination. But with fewer of them, and with more running, an access
/// races with no less. So a context is only needed to show a new lock, or to lack one that all of
/// those have which are like it.
bool Contexts::addsNothing(const Context& context) const {
  const std::vector<Hold>& holds = locksets()[context.locks];
  if (std::ranges::any_of(holds, [&](const Hold& hold) {
        return hold.isHeld() && !isEverCalledWith(context.function, hold.lock);
      }))
    return false;
  const bool mayHoldAny = locksets().find(context.locks, 0) != nullptr;
  const auto lacks = [&](LocksetId locks, const Hold& hold) {
    const Hold* own = locksets().find(locks, hold.lock);
    return own == nullptr || (own->mode == Hold::Mode::Shared && hold.mode != Hold::Mode::Shared);
  };
  std::optional<std::vector<Hold>> neverLacked;
  const std::map<Context, NodeId>& known = known_[context.function];
  for (const auto& [other, id] :
       std::ranges::subrange(known.lower_bound({context.function, context.entry}),
                             known.lower_bound({context.function, context.entry + 1}))) {
    if (other.arguments != context.arguments || !phase(other.phase).includes(phase(context.phase)))
      continue;
    if (mayHoldAny)
      return true;
    if (locksets().find(other.locks, 0) != nullptr)
      continue;
    if (!neverLacked)
      std::ranges::copy_if(locksets()[other.locks], std::back_inserter(neverLacked.emplace()),
                           [&](const Hold& hold) { return lacks(context.locks, hold); });
    std::erase_if(*neverLacked, [&](const Hold& hold) { return lacks(other.locks, hold); });
    if (neverLacked->empty())
      return true;
  }
  return false;
}

/// Forgets constants, and the names that the function does not need. False if there were none.
bool Contexts::blur(Context& context) const {
  bool hasChanged = false;
  for (Passed& argument : context.arguments) {
    const Passed before = argument;
    argument.number = {};
    if (!behaviours_.of(context.function).namelessParameters.contains(argument.position))
      argument.name = 0;
    hasChanged |= argument != before;
  }
  std::erase_if(context.arguments,
                [](const Passed& argument) { return argument == Passed{argument.position}; });
  return hasChanged;
}

NodeId Contexts::nodeFor(Context context) {
  const FunctionId function = context.function;
  std::map<Context, NodeId>& known = known_[function];
  if (const auto found = known.find(context); found != known.end())
    return found->second;
  if (known.size() >= budget_.detailedContexts) {
    if (const auto found = blur(context) ? known.find(context) : known.end(); found != known.end())
      return found->second;
    if (addsNothing(context)) {
      ++leftOut_;
      return noNode;
    }
  }
  if (known.size() >= budget_.contexts) {
    overBudget_.insert(function);
    return noNode;
  }
  for (const Hold& hold : locksets()[context.locks]) {
    if (hold.mode != Hold::Mode::Initialising)
      calledWith_[function].insert(hold.lock);
  }
  const NodeId id = nodes_.size();
  nodes_.emplace_back().context = &known.emplace(std::move(context), id).first->first;
  return id;
}

/// Breadth first, so that each node's first caller is on a shortest path.
void Contexts::followCalls() {
  for (; filled_ < nodes_.size(); ++filled_)
    Filling(*this, filled_).fill();
}

bool Contexts::hasSeveralEntries(FunctionId function) const {
  return std::ranges::any_of(known_[function], [&](const auto& known) {
    const std::vector<Index>& entries = nodes_[known.second].entries;
    return entries.size() > 1 || entries != nodes_[known_[function].begin()->second].entries;
  });
}

bool Contexts::holdsAt(NodeId id, Index step, Text lock) const {
  const Context& context = *nodes_[id].context;
  const Behaviour& behaviour = behaviours_.of(context.function);
  const auto site = std::ranges::lower_bound(behaviour.sites, step, {}, &Behaviour::Site::step);
  return site != behaviour.sites.end() && site->step == step &&
         std::ranges::all_of(behaviour.variantsOf(*site), [&](const Variant& variant) {
           const Hold* hold = locksets().find(variant.locks, lock);
           hold = hold != nullptr ? hold : locksets().find(context.locks, lock);
           return hold != nullptr && hold->isHeld();
         });
}

void Contexts::spread(Index entry, NodeId root) {
  std::vector<NodeId> pending{root};
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (id == noNode || (!nodes_[id].entries.empty() && nodes_[id].entries.back() == entry))
      continue;
    nodes_[id].entries.push_back(entry);
    for (const auto& [step, callee] : nodes_[id].calls)
      pending.push_back(callee);
  }
}

} // namespace lockgap::scan
