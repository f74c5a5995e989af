#include "analyzer/engines/scan/ownership/hand_overs.h"

namespace lockgap::scan {

using knowledge::table;
namespace activity = knowledge::activity;

const Entry& HandOvers::entryOf(const Use& use) const {
  return contexts_.entries()[contexts_.node(use.node).bestEntry];
}

bool HandOvers::runsOnlyIn(const Use& use, const knowledge::Names& callbacks) const {
  return std::ranges::all_of(contexts_.node(use.node).entries, [&](Index entry) {
    return knowledge::matchesAny(callbacks, program_.text(contexts_.entries()[entry].slot));
  });
}

/// A count or a word of flags is shared by all the requests that are in flight.
bool HandOvers::isPlainStore(const Use& use) const {
  const Traits& traits = program_.traitsOf(*use.step);
  return use.isWrite() &&
         std::ranges::none_of(std::array{Trait::Counts, Trait::Updates, Trait::SetsBits,
                                         Trait::BitField, Trait::Link},
                              [&](Trait trait) { return traits.has(trait); });
}

/// Only what an open file does, and the requests that it makes, come and go with the users.
bool HandOvers::isOnlyUser(const Use& use, const Use& other) const {
  const bool isFileInUse =
      program_.ownerOf(entryOf(other).slot) == program_.ownerOf(entryOf(use).slot) &&
      !runsOnlyIn(other, table().openingCallbacks) && !runsOnlyIn(other, table().closingCallbacks);
  if (runsOnlyIn(use, table().openingCallbacks))
    return (isFileInUse || runsOnlyIn(other, table().completions)) && useCounts_.decideOn(use);
  return runsOnlyIn(use, table().closingCallbacks) && isFileInUse &&
         (useCounts_.admitOneUser(program_.moduleOf(use.function)) || useCounts_.decideOn(use));
}

std::string HandOvers::between(const Use& offender, const Use& other, Text lock) const {
  const bool completes = runsOnlyIn(offender, table().completions);
  if (!completes && runsOnlyIn(other, table().completions) && isPlainStore(offender) &&
      requests_.areIdleAt(offender))
    return "it stores before the request is submitted, or after it has failed or been cancelled";
  if (completes && !requests_.areSubmittedBy(entryOf(offender).function) &&
      requests_.areAwaitedUnder(lock))
    return "whoever submits the request holds the lock, and waits for this completion";
  if ((isPlainStore(offender) && isOnlyUser(offender, other)) ||
      (isPlainStore(other) && isOnlyUser(other, offender)))
    return "the store is for the device's first user or after its last";
  if (offender.isWrite() && runsOnlyIn(offender, table().startingCallbacks) &&
      (offender.touch->running & activity::transmit) == 0 && other.activity == activity::interrupt)
    return "the device is not yet started, so its handler has nothing to do";
  return {};
}

bool HandOvers::areUsualAt(const Use& use) const {
  return use.touch->running != activity::all || runsOnlyIn(use, table().openingCallbacks) ||
         runsOnlyIn(use, table().closingCallbacks) || runsOnlyIn(use, table().completions);
}

} // namespace lockgap::scan
