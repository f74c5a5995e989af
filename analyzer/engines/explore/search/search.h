#pragma once

#include "analyzer/engines/explore/search/reversal.h"
#include "analyzer/engines/explore/search/wakeup_tree.h"

#include <algorithm>
#include <utility>

namespace lockgap::explore {

/// How an execution came to its end.
enum class Ending : std::uint8_t {
  /// No thread can go on.
  Whole,
  /// Every way to continue it has been explored in another execution.
  Redundant,
  /// membarrier() rules it out.
  Impossible,
  TooLong,
  /// The moves that were planned cannot be made: the program depends on more than its steps show.
  Diverged,
};

struct SearchOptions {
  Equivalence equivalence = Equivalence::Observed;
  size_t eventsInExecution = 20'000;
  /// How often a thread may be made to give way while it could go on. Only with Conflicts.
  std::optional<unsigned> preemptions;
};

/// One process's share of a search. It goes from one execution to the next by rolling the program
/// back to where they part.
///
/// For Equivalence::Observed it is optimal DPOR with observers (Aronis and others, 2018). For
/// Conflicts it is Source-DPOR with sleep sets (Abdulla and others, 2014), which plans one move at
/// a time, and so can keep to a number of preemptions and never diverges.
class Search {
public:
  Search(Program& program, MemoryModel& memory, WakeupTree& tree, SearchOptions options = {})
      : program_(program), memory_(memory), tree_(tree), options_(options),
        order_(memory, options.equivalence), reversal_(memory, order_, moves_) {}

  /// Takes the next execution from the tree. False if none waits just now.
  bool takeNext();
  /// Runs it, and leaves the program and the model at its end.
  Ending run();
  /// Then one of these must follow.
  void planAlternatives();
  void leaveToLeader() { tree_.leaveToLeader(std::exchange(leaf_, nullptr)); }
  /// To be called in a forked process.
  void becomeHelper() {
    leaf_ = nullptr;
    tree_.becomeHelper();
  }

  /// Shows the pairs of conflicting events that nothing orders, but for some that it has shown.
  template <typename Visit> void forEachNewRace(Visit visit) {
    for (const std::span<const Race> races : {order_.races(), order_.unorderedStores()}) {
      for (auto race = races.rbegin(); race != races.rend() && race->later >= shown_; ++race) {
        if (race->later != noEvent)
          visit(memory_.events()[race->earlier], memory_.events()[race->later]);
      }
    }
    shown_ = noEvent;
  }

private:
  using Node = WakeupTree::Node;

  /// The state before one event.
  struct Level {
    /// That of the event, if it has one yet.
    Node* node = nullptr;
    /// Those whose turn here would repeat an execution.
    std::vector<Sleeper> asleep;
    /// So many of them come from the levels before. The rest have had their turn here.
    std::ptrdiff_t inherited = 0;
    /// If the event is a timeout, the others that could have come first.
    std::vector<Move> timeouts;
    unsigned preemptions = 0;
    /// The thread whose turn it was last, and whether it could go on.
    ThreadId running = 0;
    bool canGoOn = false;

    [[nodiscard]] bool hasAsleep(const Move& move) const {
      return std::ranges::any_of(
          asleep, [&](const Sleeper& sleeper) { return sleeper.move().isSameTurn(move); });
    }
  };
  struct Turn {
    Actor actor = 0;
    bool choice = false;
  };

  [[nodiscard]] bool isOptimal() const { return options_.equivalence == Equivalence::Observed; }
  Level& levelAt(size_t depth);
  void rollBackToFork();
  bool follow(Node* node);
  Ending extend();
  void noteWhoCanGoOn(Level& level);
  [[nodiscard]] bool preempts(const Level& level, ThreadId thread, bool isFlush) const;
  [[nodiscard]] bool isAllowed(const Level& level, ThreadId thread, bool isFlush) const;
  [[nodiscard]] std::optional<Turn> choose(const Level& level);
  [[nodiscard]] std::vector<Actor> thoseWithTimeouts() const;
  void take(Actor actor, bool choice, bool timesOut);

  Node* nodeAt(EventId event);
  void planSequence(EventId earlier, std::vector<Move>& sequence);
  void planOneOf(EventId earlier, std::vector<Move> moves);

  Program& program_;
  MemoryModel& memory_;
  WakeupTree& tree_;
  SearchOptions options_;
  HappensBefore order_;
  /// One for each event.
  std::vector<Move> moves_;
  Reversal reversal_;
  /// Kept when the execution shrinks, for their memory.
  std::vector<Level> levels_;
  Node* leaf_ = nullptr;
  std::vector<Node*> path_;
  /// How many levels have a node; the first event that is new, and the first whose races are.
  size_t nodes_ = 0;
  EventId fork_ = 0;
  EventId shown_ = 0;
  std::vector<Actor> enabled_;
};

} // namespace lockgap::explore
