#include "analyzer/engines/scan/entries.h"

#include "analyzer/base/knowledge/knowledge.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

using knowledge::Effect;
using knowledge::Verb;

const knowledge::ActivityRule ordinary;

bool isEvent(const Effect& effect, lockgap_event event) {
  return effect.verb == Verb::Event && effect.event == event;
}

/// knowledge::inTurn(): each one acquires what the last one released on its return.
bool takesTurns(const knowledge::CallbackRule& row, const Effect& effect) {
  return effect.verb == Verb::Acquire && !effect.object.tag.empty() &&
         std::ranges::any_of(row.effects, [&](const Effect& other) {
           return isEvent(other, LOCKGAP_RELEASE_ON_RETURN) &&
                  other.object.tag == effect.object.tag;
         });
}

LocksetId locksOfCore(const knowledge::CallbackRule& row, FunctionId function, Program& program,
                      Locksets& locksets) {
  LocksetId locks = 0;
  const auto hold = [&](const std::string& name, bool isShared) {
    locks = locksets.with(
        locks, {program.intern(name), isShared ? Hold::Mode::Shared : Hold::Mode::Exclusive});
  };
  for (const Effect& effect : row.effects) {
    if (effect.audience == knowledge::Audience::Run)
      continue;
    if (effect.verb == Verb::Lock)
      hold(effect.object.lockName(), (effect.lockFlags & LOCKGAP_SITE_SHARED) != 0);
    else if (takesTurns(row, effect) &&
             locksets.find(locks, program.intern(effect.object.tag)) == nullptr)
      hold(turnPrefix + effect.object.tag, false);
    else if (isEvent(effect, LOCKGAP_RUN_POSTED) || isEvent(effect, LOCKGAP_RUN_SERIAL) ||
             isEvent(effect, LOCKGAP_WOKEN))
      hold(turnPrefix + std::to_string(function), false);
  }
  return locks;
}

Entry entryThrough(Text slot, FunctionId function, Program& program, Locksets& locksets) {
  Entry entry{function, slot, Caller::Unknown, &ordinary};
  if (!program.declarationOf(slot).empty()) {
    // The driver loads the address, so it also calls it, in some way that was not followed.
    if (program.isReadHere(slot))
      entry.caller = Caller::Untraced;
    return entry;
  }
  const knowledge::CallbackRule* row = knowledge::findCallback(program.text(slot));
  if (const knowledge::ActivityRule* kind = knowledge::findActivity(program.text(slot)))
    entry.kind = kind;
  entry.caller = row != nullptr ? Caller::Known : Caller::Core;
  if (knowledge::matchesAny(knowledge::table().immediateCallbacks, program.text(slot)))
    entry.caller = Caller::Untraced;
  if (row != nullptr)
    entry.locks = locksOfCore(*row, function, program, locksets);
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
          [&](const Entry& old) { return old.kind == entry.kind && old.locks == entry.locks; });
      if (isNew)
        entries.push_back(entry);
    }
    const Function& function = program.function(id);
    if (program.slotsOf(id).empty() && !program.isCalled(id) && !program.isPassedOn(id) &&
        !function.isAddressTaken && !function.isStatic)
      entries.push_back({id, 0, Caller::Unknown, &ordinary});
  }
  std::ranges::stable_sort(entries, {}, &Entry::caller);
  return entries;
}

Entry untracedEntry(FunctionId function) {
  return {function, 0, Caller::Untraced, &ordinary};
}

} // namespace lockgap::scan
