#pragma once

#include "analyzer/engines/explore/process/tracking.h"
#include "analyzer/engines/explore/x86/gate.h"

#include <span>
#include <vector>

namespace lockgap::explore {

/// Where in the history the last rounds of a waiting loop begin, the latest first.
struct IdleRounds {
  static constexpr unsigned most = 6;

  std::array<std::uint32_t, most> starts{};
  std::uint8_t count = 0;
  bool store = false;

  [[nodiscard]] std::uint32_t latest() const { return count == 0 ? ~std::uint32_t{0} : starts[0]; }
};

/// A thread between two of its steps. It is plain data, so a copy is all that a roll-back needs.
struct Thread {
  enum class State : std::uint8_t {
    Unborn,
    Running,
    Finished,
    /// It has called exit(). That happens last: sooner would only cut the others short.
    Exiting,
    /// It has come round a loop to where it was, having changed nothing.
    Spinning,
    /// It is left to another execution: it woke spuriously only to wait again, or it may be polling
    /// memory that is not known to be shared yet.
    SetAside,
    FailedAssertion,
    Crashed,
    /// It ran past a limit.
    Cut,
  };
  /// What its operation stands for.
  enum class Purpose : std::uint8_t {
    Access,
    LockedPrivateAccess,
    /// A load that only tells the search which store is read. The access itself follows it.
    Observation,
    Fence,
    Request,
    Spawn,
    Finish,
    Clock,
    SpuriousWakeUp,
    /// It has polled for so long that it goes on only when no other thread can.
    LongWait,
  };

  Operation operation;
  State state = State::Unborn;
  Purpose purpose = Purpose::Access;
  bool mayHaveBufferedStores = false;
  int locksHeld = 0;
  /// In the history.
  std::uint32_t latestStep = noStep;
  IdleRounds rounds;
  std::uint16_t storeFences = 0;
  unsigned spuriousWakeUps = 0;
  Address opaqueFrame = 0;
  Address heapUsed = 0;
  /// What the kernel would clear when it ends.
  Address idWord = 0;
  /// The program has set that word itself, and so may wait on it.
  bool ownsIdWord = false;
  bool cleansUpAtExit = false;
  /// The time that it knows to have come.
  std::uint64_t nanoseconds = 0;
  unsigned clockReads = 0;
  std::uint64_t randomState = 0;
  unsigned children = 0;
  /// The one that it is about to start.
  ThreadId child = 0;
  /// Where it stopped for good, and the number of the text that says why.
  Address stoppedAt = 0;
  std::uint32_t reason = 0;
  /// What it gave to exit().
  std::uint8_t exitStatus = 0;
  SyncClock clock{};
  Cpu cpu;

  static constexpr std::uint32_t noStep = ~std::uint32_t{0};

  [[nodiscard]] Address code() const {
    return state == State::Running ? operation.code : stoppedAt;
  }
  [[nodiscard]] bool hasFailed() const {
    return state == State::FailedAssertion || state == State::Crashed;
  }
};

/// One operation of a thread, and all that it did up to its next.
struct Step {
  ThreadId thread = 0;
  /// Its entries among the changes that Tracking keeps.
  size_t firstChange = 0;
  size_t endOfChanges = 0;
  Data read;
  Data written;
  Thread before;
};

/// A thread's steps from `last` back to `first`.
inline std::vector<const Step*> stepsBack(std::span<const Step> history, std::uint32_t last,
                                          std::uint32_t first) {
  std::vector<const Step*> steps;
  for (; last != Thread::noStep && last >= first; last = history[last].before.latestStep)
    steps.push_back(&history[last]);
  return steps;
}

} // namespace lockgap::explore
