#pragma once

#include "analyzer/engines/explore/search/memory_model.h"

#include <unordered_map>

namespace lockgap::explore {

/// Which executions count as one.
enum class Equivalence : std::uint8_t {
  /// The order of two stores matters only if one of them is read (Aronis and others, 2018).
  Observed,
  /// The order of any two accesses to the same bytes matters, unless both read.
  Conflicts,
};

/// Two conflicting events of different threads. The later could have come just before the earlier.
struct Race {
  EventId earlier = 0;
  /// Or none, for what a thread is still waiting to do when the execution ends.
  EventId later = noEvent;
  Actor actor = 0;
};

struct ReadFrom {
  EventId read = 0;
  EventId store = 0;
  /// All the bytes that were read are from that store.
  bool isWhole = false;
};

/// The order that an execution's events have in every execution equivalent to it.
///
/// Under TSO and PSO this is the order of chronological traces (Abdulla and others, 2015): a load
/// is not ordered with its own thread's store reaching memory, as it reads the same either way.
class HappensBefore {
public:
  HappensBefore(const MemoryModel& memory, Equivalence equivalence)
      : memory_(memory), events_(memory.events()), equivalence_(equivalence) {}

  void addLatest();
  /// Call it before the memory model's.
  void rollBack(size_t count);
  /// Works out the order, which has to wait until it is known which stores are read. What follows
  /// holds from then until the execution changes. Returns the first event whose races may be new.
  EventId conclude();

  [[nodiscard]] bool precedes(EventId earlier, EventId later) const {
    return clocks_[later * width_ + events_[earlier].actor] > earlier;
  }
  /// In the order of their later events.
  [[nodiscard]] std::span<const Race> races() const { return races_; }
  /// Pairs of stores that nothing orders, and whose order nothing could show.
  [[nodiscard]] std::span<const Race> unorderedStores() const { return unordered_; }
  /// Those that are to plain stores from that event on, and maybe to a few before it.
  [[nodiscard]] std::span<const ReadFrom> readsSince(EventId event) const {
    return std::span(reads_).subspan(records_[event].reads);
  }
  [[nodiscard]] bool isObserved(EventId store) const { return records_[store].observers != 0; }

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
  /// Of an event. The first two are where its entries begin.
  struct Record {
    std::uint32_t links = 0;
    std::uint32_t reads = 0;
    EventId previousOfActor = noEvent;
    unsigned observers = 0;
  };

  void link(EventId event, const Footprint& footprint);
  void noteRead(const ReadFrom& read);
  [[nodiscard]] std::span<const Link> linksOf(EventId event) const;

  [[nodiscard]] bool isKnown(EventId event) const { return clock_[events_[event].actor] > event; }
  void learn(EventId event);
  void startClock(EventId position, Actor actor, const Operation& operation, EventId previous);
  void learnFencedStores(EventId store);
  [[nodiscard]] bool commutes(EventId store) const;
  void findConflicts(EventId event);
  void findBlockingRaces(const Operation& operation, std::uint32_t newestLink, Race race);
  void order(EventId event);

  const MemoryModel& memory_;
  const std::vector<Event>& events_;
  Equivalence equivalence_;
  std::vector<Record> records_;
  std::vector<EventId> latest_;
  /// Number 0 ends each chain.
  std::vector<Link> links_{1};
  std::unordered_map<Address, std::uint32_t> newestLinks_;
  std::vector<ReadFrom> reads_;

  /// The order is known for this many events.
  EventId ordered_ = 0;
  /// For each event and actor, how many events there are up to its latest one that comes before.
  std::vector<EventId> clocks_;
  size_t width_ = 0;
  std::vector<Race> races_;
  std::vector<Race> unordered_;

  /// Of the event that is being ordered.
  std::span<EventId> clock_;
  std::vector<EventId> latestBefore_;
  std::vector<EventId> conflicts_;
  std::vector<EventId> commuting_;
  std::vector<Actor> blocked_;
};

} // namespace lockgap::explore
