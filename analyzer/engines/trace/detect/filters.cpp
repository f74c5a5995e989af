#include "analyzer/engines/trace/detect/filters.h"

#include <algorithm>

namespace lockgap {
namespace {

std::pair<const Site*, const Site*> sitesOf(const RaceCandidate& candidate) {
  return std::minmax(candidate.earlier->site, candidate.later->site, std::less());
}

bool eitherHas(const RaceCandidate& candidate, Trait trait) {
  return candidate.earlier->site->has(trait) || candidate.later->site->has(trait);
}

/// A write to one bit-field stores its neighbours back unchanged, so their readers see nothing.
bool readsAnotherBitField(const RaceCandidate& candidate) {
  const Site& a = *candidate.earlier->site;
  const Site& b = *candidate.later->site;
  return a.bitCount != 0 && b.bitCount != 0 && a.kind != b.kind && a.name != b.name;
}

/// The runtime follows the barriers that pass a ring's entry to its consumer. Three steps have
/// none: marking the entry as ready, asking whether it is, and giving it back by moving a cursor.
/// An entry is reached through that cursor, which a field of the queue itself is not.
bool passesRingEntry(const Trace& trace, const RaceCandidate& candidate) {
  const bool bothMove = trace.hasGaps() || (trace.touchesManyAddresses(*candidate.earlier->site) &&
                                            trace.touchesManyAddresses(*candidate.later->site));
  return bothMove && eitherHas(candidate, Trait::AtCursor) &&
         (candidate.earlier->followsReadBarrier || eitherHas(candidate, Trait::PassesRingEntry));
}

/// A node's links are guarded by the lock of whichever list it is on. The runtime orders those who
/// move it, but not those who write to it as a neighbour. One list under two locks still races on
/// its head, which stays in one place.
bool changesNeighbour(const Trace& trace, const RaceCandidate& candidate) {
  const auto isOnSomeList = [&](const AccessClass& access) {
    return access.site->has(Trait::Link) && trace.touchesManyAddresses(*access.site) &&
           !std::ranges::all_of(access.locks, &Hold::isCores);
  };
  return isOnSomeList(*candidate.earlier) && isOnSomeList(*candidate.later) &&
         eitherHas(candidate, Trait::Nearby);
}

/// Where a callback's arguments do not lead to the core's lock, its rule only names the lock. Any
/// two holds of that name are then taken for one instance.
bool holdsLockKnownByName(const RaceCandidate& candidate) {
  return std::ranges::any_of(candidate.earlier->locks, [&](const Hold& a) {
    return std::ranges::any_of(candidate.later->locks, [&](const Hold& b) {
      return *a.name == *b.name && !(a.isShared && b.isShared) &&
             (a.site->has(Trait::AnyInstance) || b.site->has(Trait::AnyInstance));
    });
  });
}

/// For a race that is real, and that few would want to see.
Hidden whyTolerated(const RaceCandidate& candidate) {
  const AccessClass& a = *candidate.earlier;
  const AccessClass& b = *candidate.later;
  if (a.isDeclared || b.isDeclared || eitherHas(candidate, Trait::Awaited) ||
      (a.site->has(Trait::Marked) && b.site->has(Trait::Marked)))
    return Hidden::Declared;
  if (eitherHas(candidate, Trait::Statistics))
    return Hidden::Statistics;
  return a.locks.empty() && b.locks.empty() ? Hidden::NoLock : Hidden::No;
}

} // namespace

bool entersThroughKnownCallback(const Trace& trace, const AccessClass& access) {
  return std::ranges::any_of(trace.callbacksOf(*access.path->root().function),
                             [](const Site* callback) { return callback->has(Trait::Known); });
}

Filters::Filters(const Trace& trace) : trace_(trace) {
  for (const RaceCandidate& candidate : trace.candidates()) {
    Cpus& seen = cpus_[sitesOf(candidate)];
    if ((candidate.flags & LOCKGAP_CANDIDATE_ON_ONE_CPU) == 0 ||
        (candidate.flags & LOCKGAP_CANDIDATE_MAY_MIGRATE) != 0)
      seen.apart = true;
    else
      ((candidate.flags & LOCKGAP_CANDIDATE_ON_ODD_CPU) != 0 ? seen.odd : seen.even) = true;
  }
}

/// Two accesses on one CPU, where neither could interrupt the other, are safe if each CPU has its
/// own object. If all CPUs use one object, they could as well have run in parallel.
bool Filters::isOnPerCpuData(const RaceCandidate& candidate) const {
  if ((candidate.flags & LOCKGAP_CANDIDATE_ON_ONE_CPU) == 0)
    return false;
  const Cpus& seen = cpus_.at(sitesOf(candidate));
  return eitherHas(candidate, Trait::PerCpu) ||
         (!seen.apart && (trace_.hasGaps() || (seen.odd && seen.even)));
}

Hidden Filters::whyNoRace(const RaceCandidate& candidate, bool wasStalled) const {
  const AccessClass& a = *candidate.earlier;
  const AccessClass& b = *candidate.later;
  if ((candidate.flags & LOCKGAP_CANDIDATE_INCIDENTAL) != 0)
    return Hidden::IncidentalLock;
  if (isOnPerCpuData(candidate))
    return Hidden::PerCpu;
  if (holdsLockKnownByName(candidate))
    return Hidden::SameLockName;
  if (passesRingEntry(trace_, candidate))
    return Hidden::Ring;
  if (changesNeighbour(trace_, candidate))
    return Hidden::MovingNode;
  if (std::min(trace_.missedChances(a, b), trace_.missedChances(b, a)) >= LOCKGAP_CHANCES_TO_REFUTE)
    return Hidden::Refuted;
  // Around a callback that has no rule, the core may order anything. It takes a witness to show
  // that it does not, or, where nothing was stalled, at least an overlap in time.
  if (!(entersThroughKnownCallback(trace_, a) && entersThroughKnownCallback(trace_, b)) &&
      (wasStalled || !trace_.overlapped(*a.path, *b.path)))
    return Hidden::UnknownCallback;
  return Hidden::No;
}

Hidden Filters::whyHidden(const RaceCandidate& candidate) const {
  if (readsAnotherBitField(candidate))
    return Hidden::BitField;
  // Most objects are freed on the word of a count in the core, which the runtime does not see.
  if (eitherHas(candidate, Trait::Frees))
    return (candidate.flags & LOCKGAP_CANDIDATE_WITNESSED) != 0 ? Hidden::No : Hidden::UnprovenFree;
  const Hidden tolerated = whyTolerated(candidate);
  if ((candidate.flags & LOCKGAP_CANDIDATE_WITNESSED) != 0)
    return tolerated;
  const Hidden noRace = whyNoRace(candidate, trace_.hasTrials() && tolerated == Hidden::No);
  return noRace == Hidden::No ? tolerated : noRace;
}

} // namespace lockgap
