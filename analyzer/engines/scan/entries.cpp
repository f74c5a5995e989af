#include "analyzer/engines/scan/entries.h"

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/engines/scan/ordered_queues.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

using knowledge::Effect;
using knowledge::Verb;

const knowledge::Activity ordinary;

bool isSurelyHeld(const Effect& effect) {
  return effect.verb == Verb::Lock && (effect.lockFlags & LOCKGAP_LOCK_OPTIONAL) == 0;
}

/// For `takes turns on`: each one takes back what the last one handed over on its return. A lock
/// that is held says as much already.
bool takesTurns(const knowledge::CallbackRule& rule, const Effect& effect) {
  const auto isOnSame = [&](auto isWanted) {
    return std::ranges::any_of(rule.effects, [&](const Effect& other) {
      return isWanted(other) && other.object.name() == effect.object.name();
    });
  };
  return effect.verb == Verb::Acquire && !effect.object.name().empty() &&
         isOnSame([](const Effect& other) { return other.is(LOCKGAP_RELEASE_ON_RETURN); }) &&
         !isOnSame(isSurelyHeld);
}

LocksetId locksOfCore(const knowledge::CallbackRule& rule, FunctionId function, Program& program,
                      Locksets& locksets) {
  LocksetId locks = 0;
  const auto hold = [&](const std::string& name, bool isShared) {
    locks = locksets.with(
        locks, {program.intern(name), isShared ? Hold::Mode::Shared : Hold::Mode::Exclusive});
  };
  for (const Effect& effect : rule.effects) {
    if (effect.audience == knowledge::Audience::Run)
      continue;
    if (isSurelyHeld(effect))
      hold(effect.object.lockName(), (effect.lockFlags & LOCKGAP_LOCK_SHARED) != 0);
    else if (effect.verb == Verb::Lock)
      locks = locksets.with(locks, {program.intern(effect.object.lockName()), Hold::Mode::Perhaps});
    else if (takesTurns(rule, effect))
      hold(turnPrefix + effect.object.name(), false);
    else if (effect.is(LOCKGAP_RUN_POSTED) || effect.is(LOCKGAP_RUN_SERIAL) ||
             effect.is(LOCKGAP_WOKEN))
      hold(turnPrefix + std::to_string(function), false);
  }
  return locks;
}

Entry entryThrough(Text slot, FunctionId function, Program& program, Locksets& locksets) {
  Entry entry{function, slot, Caller::Unknown, &ordinary, 0, program.moduleOf(function)};
  if (!program.declarationOf(slot).empty()) {
    // The driver loads the address, so it also calls it, in some way that was not followed.
    if (program.isReadHere(slot))
      entry.caller = Caller::Untraced;
    return entry;
  }
  const knowledge::CallbackRule* rule = knowledge::findCallback(program.text(slot));
  entry.caller = rule != nullptr && rule->isComplete ? Caller::Known : Caller::Core;
  if (knowledge::matchesAny(knowledge::table().immediateCallbacks, program.text(slot)))
    entry.caller = Caller::Untraced;
  if (rule != nullptr) {
    entry.kind = &rule->activity;
    entry.locks = locksOfCore(*rule, function, program, locksets);
    for (const Effect& effect : rule->effects) {
      if (effect.verb == Verb::Allocate && effect.object.root == knowledge::Object::Root::Argument)
        entry.ownArguments.push_back(effect.object.number);
    }
    if ((program.kindOfItem(program.holderOf(function)) & entry.kind->is) != 0)
      entry.item = program.holderOf(function);
  }
  return entry;
}

} // namespace

std::vector<Entry> findEntries(Program& program, Locksets& locksets) {
  std::vector<Entry> entries;
  for (FunctionId id = 0; id < program.functions().size(); ++id) {
    const size_t first = entries.size();
    for (const Text slot : program.slotsOf(id)) {
      if (program.isCalledHere(slot))
        continue;
      const Entry entry = entryThrough(slot, id, program, locksets);
      const bool isNew = std::none_of(
          entries.begin() + static_cast<std::ptrdiff_t>(first), entries.end(),
          [&](const Entry& old) { return *old.kind == *entry.kind && old.locks == entry.locks; });
      if (isNew)
        entries.push_back(entry);
    }
    const Function& function = program.function(id);
    if (program.slotsOf(id).empty() && !program.isCalled(id) && !program.isPassedOn(id) &&
        !function.isAddressTaken && !function.isStatic)
      entries.push_back({id, 0, Caller::Unknown, &ordinary, 0, program.moduleOf(id)});
  }
  const std::map<Text, Text> queues = orderedQueuesOf(program);
  for (Entry& entry : entries) {
    if (const auto queue = queues.find(entry.item); queue != queues.end())
      entry.locks =
          locksets.with(entry.locks, {program.intern(turnPrefix + program.text(queue->second))});
  }
  std::ranges::stable_sort(entries, {}, &Entry::caller);
  return entries;
}

Entry untracedEntry(const Program& program, FunctionId function) {
  return {function, 0, Caller::Untraced, &ordinary, 0, program.moduleOf(function)};
}

} // namespace lockgap::scan
