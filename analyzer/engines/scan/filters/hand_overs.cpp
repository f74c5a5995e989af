#include "analyzer/engines/scan/filters/hand_overs.h"

namespace lockgap::scan {

using knowledge::Table;

namespace {

namespace activity = knowledge::activity;

bool isInSlot(const Side& side) {
  const auto beyond = std::span(side.route.links).subspan(side.route.members().size());
  return side.use.traits->has(Trait::AnyElement) ||
         (!beyond.empty() && beyond.front().kind == Route::Link::Kind::Element);
}

/// Transmission fills the slots at one end of a ring, and its completion empties those at the
/// other.
bool fillsSlotFor(const Side& side, const Side& other) {
  return side.entry->kind->is == activity::transmit && side.use.isPlainStore() &&
         (other.entry->kind->is & (activity::interrupt | activity::poll)) != 0 && isInSlot(side) &&
         isInSlot(other);
}

} // namespace

/// The fields that its function both takes for an index and moves on.
std::set<Text> HandOvers::cursorsOf(const Side& side) const {
  const std::vector<Step>& steps = program_.function(side.use.function).steps;
  std::set<Text> indices;
  std::set<Text> cursors;
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::Read && program_.traitsOf(step).has(Trait::Indexes))
      indices.insert(step.name);
    else if (step.kind == Step::Kind::Write && step.name != 0 && indices.contains(step.name))
      cursors.insert(step.name);
  }
  return cursors;
}

bool HandOvers::haveOwnCursors(const Side& one, const Side& other) const {
  if (!isInSlot(one) || !isInSlot(other))
    return false;
  const std::set<Text> ours = cursorsOf(one);
  const std::set<Text> theirs = cursorsOf(other);
  return !ours.empty() && !theirs.empty() && !ours.contains(one.use.touch->field) &&
         !theirs.contains(one.use.touch->field) &&
         std::ranges::find_first_of(ours, theirs) == ours.end();
}

bool HandOvers::runsOnlyIn(const Use& use, knowledge::Names Table::* list) const {
  return std::ranges::all_of(contexts_.node(use.node).entries, [&](Index entry) {
    return program_.isAmong(list, contexts_.entries()[entry].slot);
  });
}

/// Only what an open file does, and the requests that it makes, come and go with the users.
bool HandOvers::isOnlyUser(const Use& use, const Use& other) const {
  const bool isFileInUse = program_.ownerOf(contexts_.entryOf(other.node).slot) ==
                               program_.ownerOf(contexts_.entryOf(use.node).slot) &&
                           !runsOnlyIn(other, &Table::openingCallbacks) &&
                           !runsOnlyIn(other, &Table::closingCallbacks);
  if (runsOnlyIn(use, &Table::openingCallbacks))
    return (isFileInUse || runsOnlyIn(other, &Table::completions)) && useCounts_.decideOn(use);
  return runsOnlyIn(use, &Table::closingCallbacks) && isFileInUse &&
         (useCounts_.admitOneUser(program_.moduleOf(use.function)) || useCounts_.decideOn(use));
}

/// A count or a word of flags is shared by all the requests that are in flight.
Doubt HandOvers::aboutRequests(const Pair& pair) const {
  const Use& offender = pair.offender.use;
  const bool completes = runsOnlyIn(offender, &Table::completions);
  if (!completes && runsOnlyIn(pair.other.use, &Table::completions) && offender.isPlainStore() &&
      requests_.areIdleAt(offender))
    return {Hidden::HandOver,
            "it stores before the request is submitted, or after it has failed or been cancelled"};
  if (completes && !requests_.areSubmittedBy(pair.offender.entry->function) &&
      requests_.areAwaitedUnder(pair.rule.lock))
    return {Hidden::HandOver,
            "whoever submits the request holds the lock, and waits for this completion"};
  if (completes && pair.other.use.isPlainStore() && pair.other.after.submits)
    return {Hidden::HandOver, "the other side stores before it submits the request"};
  return {};
}

bool HandOvers::isTestedUnderLock(const Gate& gate, const Side& side) const {
  return std::ranges::any_of(contexts_.locksets()[side.use.touch->locks], [&](const Hold& hold) {
    return !program_.isTurn(hold.lock) && contexts_.holdsAt(gate.node, gate.step, hold.lock);
  });
}

Doubt HandOvers::aboutFlags(const Pair& pair) const {
  const bool isStrict = pair.standing >= Standing::Likely;
  for (const auto& [side, other] : pair.bothWays()) {
    for (const Gate& gate : other.gates) {
      if (std::ranges::any_of(side.gates,
                              [&](const Gate& own) { return gates_.exclude(own, gate); }))
        return {Hidden::StateFlag, "the two sides run in different states"};
      if (gate.field == side.use.touch->field || pair.standing == Standing::Observer)
        continue;
      // A test without a lock may be just over when the state changes.
      const Gates::Turning before = gates_.turningOf(gate, side.path, Gates::When::Before);
      if (!gate.hasAlternative && (before.closes || (before.changes && isStrict)) &&
          (isStrict || isTestedUnderLock(gate, other)))
        return {Hidden::StateFlag, "one side has first set a state that turns the other away"};
      if ((side.use.isPlainStore() || isStrict) &&
          gates_.turningOf(gate, side.path, Gates::When::After).opens)
        return {Hidden::StateFlag,
                "one side only afterwards sets the state that lets the other in"};
    }
  }
  return {};
}

Doubt HandOvers::doubtAbout(const Pair& pair) const {
  if (const Doubt doubt = aboutRequests(pair))
    return doubt;
  for (const auto& [side, other] : pair.bothWays()) {
    if (side.use.isPlainStore() && isOnlyUser(side.use, other.use))
      return {Hidden::HandOver, "the store is for the device's first user or after its last"};
    if (fillsSlotFor(side, other) &&
        (side.use.traits->has(Trait::AnyElement) ||
         program_.ownerOf(side.use.touch->field) != program_.ownerOf(pair.rule.lock)))
      return {Hidden::Ring, "one side fills a slot of a ring, and the other sees only full ones"};
  }
  if (haveOwnCursors(pair.offender, pair.other))
    return {Hidden::Ring, "each side has a cursor of its own into a ring"};
  return aboutFlags(pair);
}

} // namespace lockgap::scan
