#pragma once

#include "analyzer/engines/explore/process/tracking.h"
#include "analyzer/engines/explore/x86/gate.h"

namespace lockgap::explore {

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
    FailedAssertion,
    Crashed,
    /// It ran past a limit.
    Cut,
  };
  /// What its operation stands for.
  enum class Purpose : std::uint8_t {
    Access,
    LockedPrivateAccess,
    Fence,
    Request,
    Spawn,
    Join,
    Finish
  };

  Cpu cpu;
  Operation operation;
  State state = State::Unborn;
  Purpose purpose = Purpose::Access;
  bool mayHaveBufferedStores = false;
  int locksHeld = 0;
  SyncClock clock{};
  Address opaqueFrame = 0;
  Address heapUsed = 0;
  /// What the kernel would clear when it ends.
  Address idWord = 0;
  std::uint64_t nanoseconds = 0;
  std::uint64_t randomState = 0;
  unsigned children = 0;
  /// The one that it is about to start.
  ThreadId child = 0;
  /// In the history: its latest step, and the first step of the loop that it spins in.
  std::uint32_t latestStep = noStep;
  std::uint32_t loopStart = noStep;
  /// Where it stopped for good, and the number of the text that says why.
  Address stoppedAt = 0;
  std::uint32_t reason = 0;
  /// What it gave to exit().
  std::uint8_t exitStatus = 0;

  static constexpr std::uint32_t noStep = ~std::uint32_t{0};

  [[nodiscard]] bool hasFailed() const {
    return state == State::FailedAssertion || state == State::Crashed;
  }
};

/// One operation of a thread, and all that it did up to its next.
struct Step {
  ThreadId thread = 0;
  Thread before;
  /// Its entries among the changes that Tracking keeps.
  size_t firstChange = 0;
  size_t endOfChanges = 0;
  Data read;
  Data written;
};

} // namespace lockgap::explore
