#include "analyzer/engines/trace/detect/safe_patterns.h"

#include <algorithm>
#include <map>

namespace lockgap {
namespace {

using SitePair = std::pair<const Site*, const Site*>;

SitePair sitesOf(const RaceCandidate& candidate) {
  return std::minmax(candidate.earlier->site, candidate.later->site, std::less());
}

/// A write to one bit-field stores its neighbours back unchanged, so their readers see nothing.
bool readsAnotherBitField(const RaceCandidate& candidate) {
  const Site& a = *candidate.earlier->site;
  const Site& b = *candidate.later->site;
  return a.bitCount != 0 && b.bitCount != 0 && a.kind != b.kind && a.name != b.name;
}

/// The runtime follows the barriers that pass a ring's entry to its consumer. Three steps have
/// none: marking the entry as ready, asking whether it is, and giving it back by moving an index.
bool passesRingEntry(const Trace& trace, const RaceCandidate& candidate) {
  const Site& earlier = *candidate.earlier->site;
  const Site& later = *candidate.later->site;
  const bool mayBeRing =
      trace.hasGaps() || (trace.touchesManyAddresses(earlier) && trace.touchesManyAddresses(later));
  return mayBeRing && (candidate.earlier->followsReadBarrier ||
                       earlier.has(Trait::PassesRingEntry) || later.has(Trait::PassesRingEntry));
}

/// Two accesses on one CPU, where neither could interrupt the other, are safe if each CPU has its
/// own object. If all CPUs use one object, they could as well have run in parallel.
class PerCpuData {
public:
  explicit PerCpuData(const Trace& trace) : hasGaps_(trace.hasGaps()) {
    for (const RaceCandidate& candidate : trace.candidates()) {
      Seen& seen = seen_[sitesOf(candidate)];
      if ((candidate.flags & LOCKGAP_CANDIDATE_ON_ONE_CPU) == 0)
        seen.apart = true;
      else
        ((candidate.flags & LOCKGAP_CANDIDATE_ON_ODD_CPU) != 0 ? seen.onOddCpu : seen.onEvenCpu) =
            true;
    }
  }

  [[nodiscard]] bool explains(const RaceCandidate& candidate) const {
    if ((candidate.flags & LOCKGAP_CANDIDATE_ON_ONE_CPU) == 0)
      return false;
    const Seen& seen = seen_.at(sitesOf(candidate));
    return candidate.earlier->site->has(Trait::PerCpu) ||
           candidate.later->site->has(Trait::PerCpu) ||
           (!seen.apart && (hasGaps_ || (seen.onOddCpu && seen.onEvenCpu)));
  }

private:
  struct Seen {
    bool apart = false;
    bool onOddCpu = false;
    bool onEvenCpu = false;
  };
  std::map<SitePair, Seen> seen_;
  bool hasGaps_;
};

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

bool entersThroughKnownCallback(const Trace& trace, const AccessClass& access) {
  return std::ranges::any_of(trace.callbacksOf(*access.path->root().function),
                             [](const Site* callback) { return callback->has(Trait::Known); });
}

/// Around a callback that has no rule, the core may hold any lock. Only an overlap in time shows
/// that it held none in common.
bool mayBeSerialisedByCore(const Trace& trace, const RaceCandidate& candidate) {
  return !(entersThroughKnownCallback(trace, *candidate.earlier) &&
           entersThroughKnownCallback(trace, *candidate.later)) &&
         !trace.overlapped(*candidate.earlier->path, *candidate.later->path);
}

} // namespace

std::vector<RaceCandidate> racesAmong(const Trace& trace) {
  const PerCpuData perCpuData(trace);
  std::vector<RaceCandidate> races;
  std::ranges::copy_if(
      trace.candidates(), std::back_inserter(races), [&](const RaceCandidate& candidate) {
        if (readsAnotherBitField(candidate))
          return false;
        return (candidate.flags & LOCKGAP_CANDIDATE_WITNESSED) != 0 ||
               !(perCpuData.explains(candidate) || holdsLockKnownByName(candidate) ||
                 passesRingEntry(trace, candidate) || mayBeSerialisedByCore(trace, candidate));
      });
  return races;
}

} // namespace lockgap
