#pragma once

#include "analyzer/engines/explore/search/happens_before.h"
#include "analyzer/engines/explore/search/move.h"

#include <functional>

namespace lockgap::explore {

/// Works out how an execution that has ended could have gone another way. Each result lasts until
/// the next call.
class Reversal {
public:
  /// `moves` has one for each event.
  Reversal(const MemoryModel& memory, const HappensBefore& order, const std::vector<Move>& moves)
      : memory_(memory), events_(memory.events()), order_(order), moves_(moves) {}

  /// It gets the event in whose place the moves are to be made.
  using Visit = std::function<void(EventId, std::vector<Move>&)>;
  /// Mostly there is one: all that does not depend on the earlier event, and then the later.
  void forEachWakeupSequence(const Race& race, const Visit& visit);
  /// The same for the other outcome of a choice.
  std::vector<Move>& wakeupSequence(EventId choice);
  /// The moves that can begin an execution in which the race is reversed.
  const std::vector<Move>& beginners(const Race& race);

private:
  void start(EventId earlier);
  void startWithIndependent(EventId earlier);
  void append(EventId event, const Move& move);
  [[nodiscard]] Move moveOfLater(const Race& race) const;
  bool findObservers(const Race& race);
  EventId showOrder(const Race& race);
  void noteForwarding(EventId earlier);

  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  const MemoryModel& memory_;
  const std::vector<Event>& events_;
  const HappensBefore& order_;
  const std::vector<Move>& moves_;
  std::vector<Move> sequence_;
  /// Where each event is in it, from the earlier one on.
  std::vector<std::uint32_t> places_;
  /// The read that has another store to read in it.
  EventId misled_ = noEvent;
  std::vector<EventId> chosen_;
};

} // namespace lockgap::explore
