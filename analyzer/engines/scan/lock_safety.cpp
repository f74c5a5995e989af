#include "analyzer/engines/scan/lock_safety.h"

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/engines/scan/step_walk.h"

#include <fmt/core.h>

#include <filesystem>

namespace lockgap::scan {
namespace {

namespace activity = knowledge::activity;
using knowledge::matchesAny;

/// The kernel's function that took the lock, which the step follows.
std::string_view takerOf(const Program& program, const Function& function, Index step) {
  for (Index before = step; before-- > 0;) {
    if (function.steps[before].kind == Step::Kind::Call)
      return program.text(function.steps[before].name);
  }
  return {};
}

} // namespace

LockSafety::Level LockSafety::levelOf(std::string_view context) {
  if (context == "task")
    return Level::Task;
  return context == "softirq" ? Level::Softirq : Level::Hardirq;
}

LockSafety::LockSafety(const Contexts& contexts)
    : contexts_(contexts), program_(contexts.program()), nodesOf_(program_.functions().size()),
      deeds_(program_) {
  for (FunctionId id = 0; id < nodesOf_.size(); ++id)
    functionsByName_.emplace(program_.text(program_.function(id).name), id);
  for (NodeId id = 0; id < contexts.nodes().size(); ++id) {
    const Node& node = contexts.node(id);
    if (node.entries.empty())
      continue;
    nodesOf_[node.context->function].push_back(id);
    for (const Section& section : node.sections) {
      if (section.lock != 0)
        noteTaking(node, section);
      else
        noteCall(node, section);
    }
  }
  for (const auto& [lock, use] : uses_) {
    if (!use.modules.empty())
      locksByName_.emplace(program_.spelled(lock), lock);
  }
}

void LockSafety::noteTaking(const Node& node, const Section& section) {
  const knowledge::Table& names = knowledge::table();
  const Function& function = program_.function(node.context->function);
  const Step& step = function.steps[section.step];
  const std::string_view taker = takerOf(program_, function, section.step);
  Use& use = uses_[section.lock];
  if (step.has(Step::Token))
    use.kind = Kind::Bit;
  for (const auto& [functions, kind] : {std::pair(&names.spinlockFunctions, Kind::Spinlock),
                                        std::pair(&names.rwlockFunctions, Kind::Rwlock),
                                        std::pair(&names.mutexFunctions, Kind::Mutex),
                                        std::pair(&names.rwsemFunctions, Kind::Rwsem)}) {
    if (use.kind == Kind::Other && matchesAny(*functions, taker))
      use.kind = kind;
  }
  use.isRaw |= step.has(Step::Raw);
  use.modules.insert(program_.moduleOf(node.context->function));

  Level variant = taker.ends_with("_bh") ? Level::Softirq : Level::Task;
  if (taker.find("_irq") != std::string_view::npos)
    variant = Level::Hardirq;
  for (const Hold& hold : contexts_.locksets()[section.held]) {
    if (hold.mode != Hold::Mode::Initialising)
      uses_[hold.lock].inner.insert(section.lock);
  }
  for (const Index entry : node.entries) {
    const Level level = std::max(variant, levelOf(contexts_.entries()[entry].kind->context));
    use.strongest = std::max(use.strongest, level);
    use.weakest = std::min(use.weakest, level);
  }
}

void LockSafety::noteCall(const Node& node, const Section& section) {
  const Function& function = program_.function(node.context->function);
  const Deeds& deeds = deeds_.at(function, function.steps[section.step]);
  for (const Hold& hold : contexts_.locksets()[section.held]) {
    if (hold.mode == Hold::Mode::Initialising)
      continue;
    Use& use = uses_[hold.lock];
    for (const auto& [activities, wait] : deeds.waits)
      use.awaited.try_emplace(activities,
                              Frame{program_.text(wait->name), program_.text(wait->position.file),
                                    wait->position.line});
    if (hold.mode > Hold::Mode::Shared)
      continue;
    use.pointerCalls.insert(deeds.pointerCalls.begin(), deeds.pointerCalls.end());
    use.kernelCalls.insert(deeds.unknownCalls.begin(), deeds.unknownCalls.end());
  }
}

FunctionId LockSafety::find(const Frame& frame) const {
  FunctionId best = noFunction;
  for (auto [each, end] = functionsByName_.equal_range(frame.function); each != end; ++each) {
    if (program_.text(program_.function(each->second).position.file) == frame.file &&
        (best == noFunction || nodesOf_[each->second].size() > nodesOf_[best].size()))
      best = each->second;
  }
  return best;
}

/// Two drivers may each have a lock of that name.
Text LockSafety::findLock(const std::string& name, FunctionId user) const {
  const auto [first, end] = locksByName_.equal_range(name);
  for (auto each = first; each != end; ++each) {
    if (std::next(first) == end || uses_.at(each->second).modules.contains(program_.moduleOf(user)))
      return each->second;
  }
  return 0;
}

bool LockSafety::takesItself(FunctionId function, Text lock) const {
  return std::ranges::any_of(program_.function(function).steps, [&](const Step& step) {
    return step.kind == Step::Kind::Lock && step.name == lock;
  });
}

/// The innermost function on the access's path that nobody calls with the lock held.
std::optional<LockSafety::Place> LockSafety::placeFor(const Access& access, Text lock) const {
  Place place{.level = levelOf(access.context)};
  for (const Frame& frame : access.callPath)
    place.path.push_back(find(frame));
  if (std::ranges::count(place.path, noFunction) != 0)
    return std::nullopt;
  while (place.frame < place.path.size() &&
         contexts_.isEverCalledWith(place.path[place.frame], lock))
    ++place.frame;
  if (place.frame == place.path.size())
    return std::nullopt;

  const Function& function = program_.function(place.path[place.frame]);
  const auto noteHeld = [&](Index step, LocksetId locks) {
    if (function.steps[step].position.line != access.callPath[place.frame].line)
      return;
    for (const Hold& hold : contexts_.locksets()[locks]) {
      if (hold.mode != Hold::Mode::Initialising && !program_.isTurn(hold.lock))
        place.held.insert(hold.lock);
    }
  };
  for (const NodeId id : nodesOf_[place.path[place.frame]]) {
    const Node& node = contexts_.node(id);
    place.entries.insert(node.entries.begin(), node.entries.end());
    for (const Touch& touch : node.touches)
      noteHeld(touch.step, touch.locks);
    for (const auto& [step, callee] : node.calls)
      noteHeld(step, contexts_.node(callee).context->locks);
  }
  for (const Index entry : place.entries)
    place.level = std::max(place.level, levelOf(contexts_.entries()[entry].kind->context));
  return place.entries.empty() || place.held.contains(lock) ? std::nullopt : std::optional(place);
}

bool LockSafety::allowsSleeping(Text heldLock) const {
  const auto use = uses_.find(heldLock);
  return (use != uses_.end() && use->second.sleeps()) ||
         matchesAny(knowledge::table().sleepingLocks, program_.spelled(heldLock));
}

/// It takes evidence: the knowledge calls a context a task's unless it knows better.
bool LockSafety::maySleep(const Place& place) const {
  const auto beginsAtomicSection = [&](FunctionId function) {
    return std::ranges::any_of(program_.function(function).steps, [&](const Step& step) {
      return step.kind == Step::Kind::Call &&
             matchesAny(knowledge::table().atomicFunctions, program_.text(step.name));
    });
  };
  const auto sleeps = [&](Index index) {
    const Entry& entry = contexts_.entries()[index];
    return (entry.kind->is & (activity::work | activity::thread)) != 0 ||
           deeds_.of(entry.function).sleepsIn != 0 ||
           matchesAny(knowledge::table().sleepingCallbacks, program_.text(entry.slot)) ||
           std::ranges::any_of(contexts_.locksets()[entry.locks],
                               [&](const Hold& hold) { return allowsSleeping(hold.lock); });
  };
  return place.level == Level::Task && std::ranges::all_of(place.entries, sleeps) &&
         std::ranges::all_of(place.held, [&](Text lock) { return allowsSleeping(lock); }) &&
         std::ranges::none_of(std::span(place.path).subspan(place.frame), beginsAtomicSection);
}

std::string LockSafety::whyOutOfOrder(const Place& place, Text lock) const {
  std::set<Text> seen{lock};
  for (std::vector<Text> pending{lock}; !pending.empty();) {
    const Text outer = pending.back();
    pending.pop_back();
    if (place.held.contains(outer))
      return fmt::format("it holds {}, which is taken inside {} elsewhere", program_.spelled(outer),
                         program_.spelled(lock));
    for (const Text inner : uses_.at(outer).inner) {
      if (seen.insert(inner).second)
        pending.push_back(inner);
    }
  }
  for (const Text held : place.held) {
    if (const auto use = uses_.find(held);
        use != uses_.end() && use->second.isRaw && !uses_.at(lock).isRaw)
      return fmt::format("it holds the raw spinlock {}", program_.spelled(held));
  }
  return {};
}

std::string LockSafety::whyAwaited(const Place& place, Text lock) const {
  for (const Index index : place.entries) {
    const Entry& entry = contexts_.entries()[index];
    // Then one more section adds no way to deadlock.
    if (deeds_.of(entry.function).locks.contains(lock))
      continue;
    for (const auto& [activities, call] : uses_.at(lock).awaited) {
      if ((activities & entry.kind->is) != 0)
        return fmt::format("{} is held while {}() at {}:{} may wait for {}()",
                           program_.spelled(lock), call.function,
                           std::filesystem::path(call.file).filename().string(), call.line,
                           program_.text(program_.function(entry.function).name));
    }
  }
  return {};
}

/// What follows the read and may depend on it, up to where the function takes the lock itself. For
/// a write, the read is the one that it depends on.
Deeds LockSafety::dependentsOf(const Access& access, FunctionId id, Text lock) const {
  const Function& function = program_.function(id);
  Deeds deeds;
  for (Index read = 0; read < function.steps.size(); ++read) {
    const Step& step = function.steps[read];
    if (!step.isAccess() || program_.spelled(step.name) != access.field)
      continue;
    const Traits& traits = program_.traitsOf(step);
    const bool isRewritten =
        access.isWrite && step.kind == Step::Kind::Read && traits.isReadThenWrite();
    if (step.position.line != access.place().line && !isRewritten)
      continue;
    const auto takesLock = [&](Index next) {
      return function.steps[next].kind == Step::Kind::Lock && function.steps[next].name == lock;
    };
    const std::vector<bool> isDecided = decidedBy(function, read);
    // If nothing hangs on the first test, the value was read for a later one.
    const bool isOnlyTested = !traits.has(Trait::Dereferenced) && !traits.has(Trait::Indexes) &&
                              !traits.has(Trait::Used) && std::ranges::count(isDecided, true) != 0;
    const std::vector<bool> follows = reachedFrom(function, read + 1, takesLock);
    for (Index next = 0; next < function.steps.size(); ++next) {
      // A section that is entered in each round of a loop cannot grow to take in the read.
      if (follows[next] && (!isOnlyTested || isDecided[next]) &&
          (!takesLock(next) || reachedFrom(function, next + 1, {})[next]))
        deeds.add(deeds_.at(function, function.steps[next]));
    }
  }
  return deeds;
}

/// What the new section would enclose must not come back to the lock, nor sleep under a spinlock.
std::string LockSafety::whySectionFails(const Access& access, const Place& place, Text lock,
                                        bool forLong) const {
  const Use& use = uses_.at(lock);
  if (use.spins() && access.helper.find("_user") != std::string::npos)
    return fmt::format("{}() may sleep, and {} is a spinlock", access.helper,
                       program_.spelled(lock));
  if (place.frame == 0 && !forLong)
    return {};
  const size_t enclosed = place.frame == 0 ? 0 : place.frame - 1;
  const Deeds deeds = place.frame == 0 ? dependentsOf(access, place.path[0], lock)
                                       : deeds_.of(place.path[enclosed]);
  const std::string& name = access.callPath[enclosed].function;
  if (deeds.locks.contains(lock))
    return fmt::format("{}() goes on to take {} itself", name, program_.spelled(lock));
  const auto unknown = std::ranges::find_if(
      deeds.unknownCalls, [&](Text call) { return !use.kernelCalls.contains(call); });
  if (use.spins() && deeds.sleepsIn != 0)
    return fmt::format("{}() goes on to {}(), which may sleep, and {} is a spinlock", name,
                       program_.text(deeds.sleepsIn), program_.spelled(lock));
  // Besides sleeping, it may call the driver back, or need interrupts.
  if (use.spins() && unknown != deeds.unknownCalls.end())
    return fmt::format("{}() goes on to {}(), which is not known to be safe under {}", name,
                       program_.text(*unknown), program_.spelled(lock));
  if (std::ranges::any_of(deeds.pointerCalls,
                          [&](Text slot) { return slot == 0 || !use.pointerCalls.contains(slot); }))
    return fmt::format("{}() goes on to call through a pointer, which may come back to {}", name,
                       program_.spelled(lock));
  if (!deeds.waits.empty())
    return fmt::format("{}() goes on to wait for callbacks, which may need {}", name,
                       program_.spelled(lock));
  for (const Text inner : deeds.locks) {
    if (const auto other = uses_.find(inner);
        other != uses_.end() && other->second.inner.contains(lock))
      return fmt::format("{}() takes {}, which is taken outside {} elsewhere", name,
                         program_.spelled(inner), program_.spelled(lock));
  }
  return {};
}

std::string LockSafety::lockFunctionFor(const Access& access, const Place& place,
                                        const Use& use) const {
  const bool writes = access.isWrite || access.traits.isReadThenWrite();
  if (use.kind == Kind::Mutex)
    return "mutex_lock";
  if (use.kind == Kind::Rwsem)
    return writes ? "down_write" : "down_read";
  Level level = std::max(use.strongest, place.level);
  // spin_unlock_bh() must not run with interrupts off, as they may be under another spinlock.
  if (level == Level::Softirq && std::ranges::any_of(place.held, [&](Text held) {
        const auto other = uses_.find(held);
        return other != uses_.end() && other->second.spins() &&
               other->second.strongest == Level::Hardirq;
      }))
    level = Level::Hardirq;
  constexpr std::array variants{"", "_bh", "_irqsave"};
  const char* family = use.isRaw ? "raw_spin" : "spin";
  if (use.kind == Kind::Rwlock)
    family = writes ? "write" : "read";
  return fmt::format("{}_lock{}", family, variants.at(static_cast<size_t>(level)));
}

LockPlan LockSafety::plan(const Access& access, const std::string& name, bool forLong) const {
  const FunctionId function = find(access.place());
  if (function == noFunction)
    return {"the source of " + access.place().function + "() is not known"};
  if (name.find(" bit ") != std::string::npos || name.find('#') != std::string::npos)
    return {name + " is a bit of state, and no lock to wait for"};
  const Text lock = findLock(name, function);
  if (lock == 0 || !(uses_.at(lock).spins() || uses_.at(lock).sleeps()))
    return {lock != 0 && uses_.at(lock).kind == Kind::Bit
                ? name + " is a state, and no lock to wait for"
                : name + " is the core's to take"};
  const Use& use = uses_.at(lock);
  const std::optional<Place> place = placeFor(access, lock);
  if (!place)
    return {fmt::format("{}() may hold {} already", access.place().function, name)};
  if (const std::string_view home = program_.declarationOf(lock);
      home.ends_with(".c") && !access.callPath[place->frame].file.ends_with(home))
    return {fmt::format("only {} can name {}", home, name)};
  if (use.sleeps() && !maySleep(*place))
    return {fmt::format("{} sleeps, and {}() may run where nothing can", name,
                        access.callPath[place->frame].function)};
  for (std::string obstacle : {whyOutOfOrder(*place, lock), whyAwaited(*place, lock),
                               whySectionFails(access, *place, lock, forLong)}) {
    if (!obstacle.empty())
      return {std::move(obstacle)};
  }
  return {.lockFunction = lockFunctionFor(access, *place, use),
          .frame = place->frame,
          .hasSection = place->frame == 0 && takesItself(function, lock),
          .othersMustChange = use.spins() && use.weakest < place->level};
}

void advise(std::vector<Finding>& findings, const Contexts& contexts) {
  if (findings.empty())
    return;
  const LockSafety safety(contexts);
  lockgap::advise(findings, std::bind_front(&LockSafety::plan, &safety));
}

} // namespace lockgap::scan
