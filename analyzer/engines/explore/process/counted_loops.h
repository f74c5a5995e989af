#pragma once

#include "analyzer/engines/explore/process/taint.h"
#include "analyzer/engines/explore/x86/translator.h"

#include <map>
#include <set>
#include <unordered_map>
#include <utility>

namespace lockgap::explore {

/// Loops that poll, and count their tries. Leaving at the 500th try is no different from leaving at
/// the third, unless the count is used afterwards. So after two rounds that read the same, a third
/// stands in for the later ones. Those are no steps: they are given the same values again, until
/// the loop gives up or changes its ways.
///
/// The counters are whatever differed between the rounds. From the stand-in round on, the thread
/// runs one instruction at a time for as long as it has a value that comes from them. If that shows
/// that a later round could have led elsewhere, the loop has to be explored round by round.
class CountedLoops {
public:
  /// What to do with the operation that a thread has come to.
  enum class Next : std::uint8_t {
    Step,
    /// Run that instruction anew, to trace it.
    Retrace,
    /// Give it repeated() at once.
    Repeat,
    /// It has waited so long that it is to give up only when no thread can go on.
    WaitLong,
    /// Its count decides nothing any more, so it never gives up.
    Spin,
    Cut,
  };
  /// What has been learnt of a loop. It goes by the lowest address of its operations.
  struct Loop {
    /// The instructions at which counters steer in a round that changes nothing.
    std::set<Address> ownUses;
    /// Those at which they do after the loop, and the first round from which they could steer
    /// another way.
    std::map<Address, std::int64_t> otherUses;
    /// 0 if none was.
    std::int64_t lastLeftOut = 0;
    bool letsCountEscape = false;
    bool isEndless = false;

    [[nodiscard]] bool wasMisjudged() const;
  };
  static constexpr std::int64_t mostRounds = 1U << 21U;

  CountedLoops(const std::vector<Step>& history, const Translator& translator)
      : history_(history), translator_(translator) {}

  [[nodiscard]] bool isWatched(ThreadId id) const {
    return states_[id].phase != Phase::None || isTraced(id);
  }
  [[nodiscard]] bool isTraced(ThreadId id) const { return !states_[id].taint.isEmpty(); }
  [[nodiscard]] bool isRepeating(ThreadId id) const {
    return states_[id].phase == Phase::Repeating;
  }
  [[nodiscard]] const Data& repeated() const { return *repeated_; }
  /// The first step of the thread's stand-in round.
  [[nodiscard]] std::uint32_t roundOf(ThreadId id) const { return states_[id].headStep; }

  /// Whether the thread's next operation begins a stand-in round. If so it must be retraced.
  bool begin(ThreadId id, const Thread& thread);

  // Only for a thread that is watched.
  /// As it takes a step. This must come first, for a roll-back's sake.
  void noteStep(ThreadId id);
  /// Before each instruction, while it is traced.
  void trace(ThreadId id, const Cpu& before);
  Next meet(ThreadId id, const Thread& thread, const Cpu& paused);
  void noteTime(ThreadId id, std::uint64_t nanoseconds, bool isRead);

  [[nodiscard]] const std::map<Address, Loop>& loops() const { return loops_; }
  /// Those that get no stand-in.
  [[nodiscard]] const std::set<Address>& exact() const { return exact_; }
  void makeExact(Address loop);
  /// It grows with all that is learnt of any loop.
  [[nodiscard]] size_t lessons() const { return lessons_; }

private:
  static constexpr unsigned longestRound = 8;
  static constexpr std::int64_t never = INT64_MAX;

  enum class Phase : std::uint8_t {
    None,
    StandIn,
    Repeating,
    /// It has read something new, or changed its ways, but it may still be in the loop.
    Near,
  };
  struct State {
    Phase phase = Phase::None;
    Address loop = 0;
    /// The steps of a round that the others must be like, and how many of its own the thread has
    /// had.
    std::array<std::uint32_t, longestRound> round{};
    std::uint32_t length = 0;
    std::uint32_t done = 0;
    std::uint32_t headStep = 0;
    /// Of the round that it is in. It is above 0, and goes by a counter, so that it is the same
    /// however late the first stand-in came.
    std::int64_t number = 0;
    /// The step in which rounds were last repeated. Counters moved further in it than in one round.
    std::uint32_t repeatingStep = 0;
    Taint counters;
    /// As they were before it read anything new.
    Taint firstCounters;
    /// Those that depend on nothing but the rounds that it really makes.
    Taint ownCounters;
    Taint taint;
    /// Where the stand-in round has used them so far, as in Loop::otherUses.
    std::array<std::pair<Address, std::int64_t>, 16> uses{};
    std::uint32_t useCount = 0;
    /// How many rounds will go the same way as the stand-in, at least or for all that is known.
    std::int64_t roundsAlike = never;
    bool isUnpredictable = false;
    bool hasReadNews = false;
    bool hasTimedOut = false;
    std::uint64_t waited = 0;
  };

  [[nodiscard]] const Step& expected(const State& state) const {
    return history_[state.round[state.done % state.length]];
  }
  [[nodiscard]] std::vector<std::uint32_t> twoRoundsOf(const Thread& thread) const;
  std::optional<Taint> changedSince(std::uint32_t step, ThreadId id, const Thread& thread,
                                    const Cpu& now);
  void learn(bool& fact) { lessons_ += std::exchange(fact, true) ? 0 : 1; }
  void learnUse(const State& state, Address code, std::int64_t round);
  void learnLeftOut(const State& state, std::int64_t round);
  void lose(State& state);
  [[nodiscard]] bool isHead(const State& state, const Operation& operation) const;
  void leaveStandIn(State& state);
  Next meetNear(State& state, ThreadId id, const Thread& thread, const Cpu& paused);
  Next finishStandIn(State& state, ThreadId id, const Thread& thread, const Cpu& now);
  Next beginRound(State& state, ThreadId id, const Cpu& now);
  Next stopRepeating(State& state, const std::optional<Taint>& changed);

  const std::vector<Step>& history_;
  const Translator& translator_;
  /// These roll back with the program's memory.
  std::vector<State> states_{maxThreads};

  /// These outlast executions.
  std::map<Address, Loop> loops_;
  std::set<Address> exact_;
  /// Fingerprints of the states from which a loop has gone round `mostRounds` times.
  std::set<std::uint64_t> endlessStarts_;
  std::unordered_map<Address, DataFlow> flows_;
  size_t lessons_ = 0;

  /// Of the step under way.
  struct Repeats {
    std::int64_t rounds = 0;
    std::uint64_t start = 0;
    /// As the latest round began.
    Cpu cpu;
    size_t firstChange = 0;
    /// The changes from here to `firstChange` are those of earlier rounds, each word once.
    size_t firstKept = 0;
  } repeats_;
  unsigned traced_ = 0;
  bool hasRetraced_ = false;
  const Data* repeated_ = nullptr;
  Difference difference_;
};

} // namespace lockgap::explore
