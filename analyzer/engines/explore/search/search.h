#pragma once

#include "analyzer/engines/explore/search/happens_before.h"

namespace lockgap::explore {

/// How an execution came to its end.
enum class Ending : std::uint8_t {
  /// No thread can go on.
  Whole,
  /// Every way to continue it has been explored in another execution.
  Redundant,
  TooLong,
};

class SearchListener {
public:
  /// The program and the model are still at its end. False stops the search.
  virtual bool executionEnded(Ending ending) = 0;
  /// Two conflicting events that nothing orders.
  virtual void raced(const Event& /*earlier*/, const Event& /*later*/) {}

protected:
  ~SearchListener() = default;
};

struct SearchLimits {
  size_t eventsInExecution = 20'000;
  /// How often a thread may be made to give way while it could go on.
  std::optional<unsigned> preemptions;
};

/// Source-DPOR with sleep sets (Abdulla and others, 2014). It goes from one execution to the next
/// by rolling the program back to where they part, and keeps nothing but the current one.
class Search {
public:
  Search(Program& program, MemoryModel& memory, SearchListener& listener, SearchLimits limits = {})
      : program_(program), memory_(memory), order_(memory), listener_(listener), limits_(limits) {}

  /// False if the listener stopped it with executions left.
  bool run();
  [[nodiscard]] bool skippedPreemptions() const { return skippedPreemptions_; }

private:
  /// The state before one event.
  struct Level {
    /// Those whose turn here would repeat an execution.
    std::vector<Actor> asleep;
    /// Those that must have a turn here. The first `tried` have had it.
    std::vector<Actor> wanted;
    size_t tried = 0;
    unsigned preemptions = 0;
    ThreadId running = 0;
  };

  Level& levelAt(size_t depth);
  Ending extend();
  bool backtrack();
  [[nodiscard]] bool preempts(const Level& level, Actor actor) const;
  [[nodiscard]] bool isAllowed(const Level& level, Actor actor) const;
  [[nodiscard]] std::optional<Actor> choose(const Level& level);
  void take(Actor actor, bool timesOut);
  void planReversal(EventId earlier);

  Program& program_;
  MemoryModel& memory_;
  HappensBefore order_;
  SearchListener& listener_;
  SearchLimits limits_;
  /// Kept when the execution shrinks, for their memory.
  std::vector<Level> levels_;
  std::vector<Actor> enabled_;
  std::vector<Actor> blocked_;
  std::vector<Footprint> footprints_;
  bool skippedPreemptions_ = false;
};

} // namespace lockgap::explore
