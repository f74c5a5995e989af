#include "analyzer/detect/safe_patterns.h"

#include <algorithm>
#include <map>

namespace lockgap {
namespace {

using SitePair = std::pair<const Site*, const Site*>;

SitePair sitesOf(const Meeting& meeting) {
  return std::minmax(meeting.earlier->site, meeting.later->site, std::less());
}

/// A write to one bit-field stores its neighbours back unchanged, so their readers see nothing.
bool readsAnotherBitField(const Meeting& meeting) {
  const Site& a = *meeting.earlier->site;
  const Site& b = *meeting.later->site;
  return a.bitCount != 0 && b.bitCount != 0 && a.kind != b.kind && a.name != b.name;
}

/// The runtime follows the barriers that pass a ring's slot to its consumer. Three steps have none:
/// marking the slot as ready, asking whether it is, and giving it back by moving an index.
bool passesRingSlot(const Trace& trace, const Meeting& meeting) {
  const Site& earlier = *meeting.earlier->site;
  const Site& later = *meeting.later->site;
  const bool mayBeRing =
      trace.hasGaps() || (trace.touchesManyAddresses(earlier) && trace.touchesManyAddresses(later));
  return mayBeRing && (meeting.earlier->followsReadBarrier || earlier.has("passes_slot") ||
                       later.has("passes_slot"));
}

/// Two accesses that met on one CPU, where neither could cut into the other, are safe if each CPU
/// has its own object. On one object for all CPUs it was luck.
class PerCpuData {
public:
  explicit PerCpuData(const Trace& trace) : hasGaps_(trace.hasGaps()) {
    for (const Meeting& meeting : trace.meetings()) {
      Seen& seen = seen_[sitesOf(meeting)];
      if ((meeting.flags & LOCKGAP_MET_ON_ONE_CPU) == 0)
        seen.apart = true;
      else
        ((meeting.flags & LOCKGAP_MET_ON_ODD_CPU) != 0 ? seen.onOddCpu : seen.onEvenCpu) = true;
    }
  }

  [[nodiscard]] bool explains(const Meeting& meeting) const {
    if ((meeting.flags & LOCKGAP_MET_ON_ONE_CPU) == 0)
      return false;
    const Seen& seen = seen_.at(sitesOf(meeting));
    return meeting.earlier->site->has("per_cpu") || meeting.later->site->has("per_cpu") ||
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

/// Where a callback's arguments do not lead to the core's lock, the table only gives its name.
bool holdsLockKnownByName(const Meeting& meeting) {
  return std::ranges::any_of(meeting.earlier->locks, [&](const Hold& a) {
    return std::ranges::any_of(meeting.later->locks, [&](const Hold& b) {
      return *a.name == *b.name && !(a.isShared && b.isShared) &&
             (a.site->has("any_instance") || b.site->has("any_instance"));
    });
  });
}

bool entersThroughKnownSlot(const Trace& trace, const AccessClass& access) {
  return std::ranges::any_of(trace.slotsOf(*access.path->root().function),
                             [](const Site* slot) { return slot->has("known"); });
}

/// Around a callback that the table does not know, the core may hold any lock. Only an overlap
/// shows that it held none in common.
bool mayBeSerialisedByCore(const Trace& trace, const Meeting& meeting) {
  return !(entersThroughKnownSlot(trace, *meeting.earlier) &&
           entersThroughKnownSlot(trace, *meeting.later)) &&
         !trace.overlapped(*meeting.earlier->path, *meeting.later->path);
}

} // namespace

std::vector<Meeting> racingMeetings(const Trace& trace) {
  const PerCpuData perCpuData(trace);
  std::vector<Meeting> races;
  std::ranges::copy_if(trace.meetings(), std::back_inserter(races), [&](const Meeting& meeting) {
    if (readsAnotherBitField(meeting))
      return false;
    return (meeting.flags & LOCKGAP_MET_WITNESSED) != 0 ||
           !(perCpuData.explains(meeting) || holdsLockKnownByName(meeting) ||
             passesRingSlot(trace, meeting) || mayBeSerialisedByCore(trace, meeting));
  });
  return races;
}

} // namespace lockgap
