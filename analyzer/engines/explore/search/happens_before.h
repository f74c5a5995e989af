#pragma once

#include "analyzer/engines/explore/search/memory_model.h"

#include <unordered_map>

namespace lockgap::explore {

/// Whether it matters in which order two steps of different threads happen.
bool conflict(const Footprint& a, const Footprint& b);

/// The order that an execution's events have in every execution equivalent to it.
///
/// Under TSO and PSO this is the order of chronological traces (Abdulla and others, 2015): a load
/// is not ordered with its own thread's store reaching memory, as it reads the same either way.
class HappensBefore {
public:
  explicit HappensBefore(const MemoryModel& memory) : memory_(memory) {}

  /// Takes in the latest event. Returns the earlier ones that it could have come just before.
  const std::vector<EventId>& addLatest();
  /// The same for what a blocked thread is waiting to do.
  const std::vector<EventId>& racesOfBlocked(Actor actor);
  /// For a race just returned: the actors that can begin an execution in which it is reversed.
  const std::vector<Actor>& beginnersOfReversal(EventId earlier);

  void rollBack(size_t count);

private:
  /// One event's part in the history of 8 bytes of memory.
  struct Link {
    EventId event = 0;
    std::uint8_t bytes = 0;
    bool writes = false;
    std::uint32_t previous = 0;
    std::uint32_t previousWrite = 0;
    std::uint32_t* newest = nullptr;
  };
  struct Record {
    size_t clock = 0;
    size_t links = 0;
    EventId previousOfActor = noEvent;
  };

  [[nodiscard]] std::span<const EventId> clockOf(EventId event) const;
  [[nodiscard]] bool isKnown(std::span<const EventId> clock, EventId event) const;
  void learn(EventId event);
  void startClock(Actor actor, const Operation& operation, EventId issuedAfter);
  void findConflicts(const Event& event);
  void findBlockingRaces(const Operation& operation);
  void link(EventId event, const Footprint& footprint);

  const MemoryModel& memory_;
  std::vector<Record> records_;
  /// For each event and actor, how many events there are up to its latest one that comes before.
  std::vector<EventId> clocks_;
  std::vector<EventId> latest_;
  /// Number 0 ends each chain.
  std::vector<Link> links_{1};
  std::unordered_map<Address, std::uint32_t> newestLinks_;

  /// Of the step whose races were asked for last.
  Actor actor_ = 0;
  EventId position_ = 0;
  std::vector<EventId> clock_;
  std::vector<EventId> conflicts_;
  std::vector<EventId> races_;
  std::vector<Actor> beginners_;
  std::vector<EventId> firstEvents_;
};

} // namespace lockgap::explore
