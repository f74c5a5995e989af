#include "analyzer/engines/explore/search/membarrier.h"

#include <algorithm>

namespace lockgap::explore {
namespace {

/// A store that lands after the barrier was made after its thread's fence. These are the events
/// that such threads go on to, and so they all come after the barrier began.
std::vector<EventId> pastTheFence(EventId barrier, const std::vector<Event>& events,
                                  const HappensBefore& order) {
  std::map<ThreadId, const Event*> oldestStores;
  for (EventId id = barrier + 1; id < events.size(); ++id) {
    if (!events[id].isFlush() || !order.precedes(barrier, id))
      continue;
    const Event*& oldest = oldestStores[events[id].thread];
    if (oldest == nullptr || events[id].storeNumber < oldest->storeNumber)
      oldest = &events[id];
  }
  std::vector<EventId> later;
  for (const auto& [thread, store] : oldestStores) {
    // The load of the same instruction counts too.
    for (EventId id = 0; id < events.size(); ++id) {
      if (events[id].thread == thread && events[id].programStep >= store->programStep)
        later.push_back(id);
    }
  }
  return later;
}

} // namespace

bool honoursMembarriers(const std::vector<Event>& events, const HappensBefore& order) {
  std::vector<EventId> barriers;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events[id].operation.kind == Operation::Kind::Membarrier)
      barriers.push_back(id);
  }
  // For each, those that must have begun after it did. They must leave some order.
  std::map<EventId, std::vector<EventId>> followers;
  for (const EventId barrier : barriers) {
    const std::vector<EventId> later = pastTheFence(barrier, events, order);
    std::ranges::copy_if(barriers, std::back_inserter(followers[barrier]), [&](EventId other) {
      return std::ranges::any_of(later, [&](EventId id) { return order.precedes(id, other); });
    });
  }
  while (!followers.empty()) {
    const auto last = std::ranges::find_if(followers, [&](const auto& entry) {
      return std::ranges::none_of(entry.second,
                                  [&](EventId other) { return followers.contains(other); });
    });
    if (last == followers.end())
      return false;
    followers.erase(last);
  }
  return true;
}

} // namespace lockgap::explore
