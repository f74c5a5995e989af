#include "analyzer/engines/scan/filters/callers.h"

namespace lockgap::scan {

using knowledge::Table;

Callers::Callers(const Contexts& contexts) : contexts_(contexts), program_(contexts.program()) {
  findWholeModules();
  findLocksOverDrivers();
  for (const Function& function : program_.functions()) {
    for (const Step& store : function.steps) {
      if (store.kind == Step::Kind::Write && store.argumentCount != 0)
        targets_[summary::spelling(program_.text(store.name))].insert(
            function.arguments[store.firstArgument].name);
    }
  }
}

void Callers::findWholeModules() {
  std::map<Text, std::set<Index>> units;
  for (FunctionId id = 0; id < program_.functions().size(); ++id)
    units[program_.moduleOf(id)].insert(program_.function(id).unit);
  for (const Entry& entry : contexts_.entries()) {
    if (entry.caller <= Caller::Core && units[entry.module].size() > 1)
      wholeModules_.insert(entry.module);
  }
}

void Callers::findLocksOverDrivers() {
  for (const Node& node : contexts_.nodes()) {
    const Function& function = program_.function(node.context->function);
    for (const Section& section : node.sections) {
      const Step& call = function.steps[section.step];
      if (call.kind != Step::Kind::IndirectCall || program_.declarationOf(call.name).empty() ||
          !program_.targetsOf(function, section.step).empty())
        continue;
      for (const Hold& hold : contexts_.locksets()[section.held])
        heldOverDrivers_.insert(hold.lock);
    }
  }
}

bool Callers::takesLock(const Side& side, Text lock) const {
  return std::ranges::any_of(
      side.path, [&](const auto& hop) { return contexts_.node(hop.first).changes(lock); });
}

/// Only its own module could call it, and that does not.
bool Callers::mayBeDead(const Entry& entry) const {
  return entry.caller == Caller::Unknown && entry.slot == 0 &&
         !program_.isExported(entry.function) && wholeModules_.contains(entry.module);
}

bool Callers::mayBeCalledWith(const Side& side, Text lock) const {
  const Entry& entry = *side.entry;
  if (contexts_.isLeftHeld(lock) &&
      (entry.caller != Caller::Known || program_.isAmong(&Table::chainedCallbacks, entry.slot)))
    return std::ranges::count(contexts_.node(side.use.node).sections, lock, &Section::lock) == 0;
  // Whoever takes a lock was not called with it.
  if (entry.caller == Caller::Untraced)
    return !contexts_.node(side.use.node).changes(lock);
  if (entry.caller == Caller::Known || takesLock(side, lock))
    return false;
  const std::string_view header = program_.declarationOf(lock);
  if (header.empty())
    return true;
  if (entry.caller == Caller::Unknown && program_.isExported(entry.function))
    return heldOverDrivers_.contains(lock);
  if (entry.caller == Caller::Unknown)
    return !header.ends_with(".c") &&
           (entry.slot == 0 || program_.declarationOf(entry.slot) == header);
  // The kernel's function that was given it may call it before it returns.
  return program_.text(entry.slot).find('#') != std::string::npos;
}

/// Unless it is seen to be set, it may lead to any lock of its kind. The core's lead to mutexes.
bool Callers::mayPointTo(Text pointer, Text lock) const {
  const std::string_view target = summary::spelling(program_.text(pointer));
  const auto stored = targets_.find(target.substr(0, target.rfind('[')));
  if (stored != targets_.end() && !stored->second.contains(0) && !program_.isPointee(lock))
    return stored->second.contains(lock);
  return program_.isSpinlock(lock) == program_.isSpinlock(pointer);
}

bool Callers::mayShareLock(const Side& one, const Side& other) const {
  const Locksets& locksets = contexts_.locksets();
  return std::ranges::any_of(locksets[one.use.touch->locks], [&](const Hold& pointer) {
    return program_.isPointee(pointer.lock) && !program_.isTurn(pointer.lock) &&
           std::ranges::any_of(locksets[other.use.touch->locks], [&](const Hold& hold) {
             return hold.lock != pointer.lock && !program_.isTurn(hold.lock) &&
                    !program_.isToken(hold.lock) && mayPointTo(pointer.lock, hold.lock);
           });
  });
}

/// A dispatcher is taken to reach all of an array of handlers, whichever index its caller gives.
bool Callers::mayMissItsTarget(const Side& side, Text lock) const {
  for (size_t at = 0; at + 1 < side.path.size(); ++at) {
    const auto [node, step] = side.path[at];
    const Text table = program_.holderOf(contexts_.node(side.path[at + 1].first).context->function);
    const auto isInTable = [&](FunctionId target) { return program_.holderOf(target) == table; };
    if (table != 0 &&
        std::ranges::count_if(program_.targetsOf(contexts_.functionOf(node), step), isInTable) >
            1 &&
        contexts_.isEverCalledWith(contexts_.node(node).context->function, lock))
      return true;
  }
  return false;
}

/// Where no rule says what the core holds, several functions that do without the lock suggest that
/// it holds something.
bool Callers::mayTakeTurns(const Pair& pair) const {
  const auto isUnexplained = [&](const Entry* entry) {
    return entry->caller == Caller::Core &&
           !program_.isAmong(&Table::observingCallbacks, entry->slot) &&
           !program_.isAmong(&Table::requestCallbacks, entry->slot);
  };
  const Entry* one = pair.offender.entry;
  const Entry* other = pair.other.entry;
  return isUnexplained(one) && isUnexplained(other) &&
         (one->function == other->function ||
          (program_.ownerOf(one->slot) == program_.ownerOf(other->slot) &&
           pair.rule.unlockedFunctions > 1));
}

Doubt Callers::doubtAbout(const Pair& pair) const {
  const auto& [rule, offender, other, standing] = pair;
  if (mayShareLock(offender, other) || mayShareLock(other, offender))
    return {Hidden::SameLock, "one side holds a lock through a pointer, which may be the other's"};
  // Where one of a module's functions takes the lock for callers elsewhere, the rest should too.
  const auto isInterface = [&](const Side& side) {
    return side.entry->caller == Caller::Unknown && !program_.isExported(side.entry->function);
  };
  const bool areOneInterface = isInterface(offender) && isInterface(other) &&
                               offender.entry->module == other.entry->module &&
                               takesLock(other, rule.lock) && !contexts_.isLeftHeld(rule.lock);
  if (!areOneInterface && mayBeCalledWith(offender, rule.lock))
    return {Hidden::UnknownCallback, "its callers were not scanned, and may hold the lock"};
  if (mayBeDead(*offender.entry) || mayBeDead(*other.entry))
    return {Hidden::UnknownCallback,
            "nothing that was scanned calls one side, and it is not exported"};
  if (other.entry->caller == Caller::Untraced ||
      (standing >= Standing::Likely && offender.entry->caller >= Caller::Unknown))
    return {Hidden::UnknownCallback, "the callers of one side were not scanned"};
  if (offender.entry->function == other.entry->function &&
      offender.entry->caller >= Caller::Unknown && !program_.isExported(offender.entry->function))
    return {Hidden::UnknownCallback, "both are in one function, whose callers may take turns"};
  if (mayTakeTurns(pair))
    return {Hidden::UnknownCallback,
            "both are callbacks of one interface, which the core may run one at a time"};
  if (mayMissItsTarget(offender, rule.lock))
    return {Hidden::IndirectCall, "it is one of an array of handlers, and only the callers that "
                                  "hold the lock may choose it"};
  if (other.hasOpenCall || offender.hasOpenCall)
    return {Hidden::IndirectCall, "one side is reached through a pointer that each object sets for "
                                  "itself, and that caller's objects may have another"};
  return {};
}

} // namespace lockgap::scan
