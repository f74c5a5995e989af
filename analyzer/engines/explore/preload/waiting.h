#pragma once

#include "analyzer/engines/explore/preload/preload.h"

namespace lockgap::explore {

/// One call of the program that may wait.
class Waiter {
public:
  explicit Waiter(std::uint64_t caller, const timespec* deadline = nullptr)
      : caller_(caller), deadline_(deadline) {}

  /// Returns the word as it was.
  std::uint64_t step(Sync sync, const volatile void* word, std::uint64_t argument = 0) const;
  /// The same, or `timedOut`. `attempt` is the form of it that does not wait.
  std::uint64_t await(Sync sync, Sync attempt, const volatile void* word,
                      std::uint64_t argument = 0) const;

  /// On the explorer's set of waiters for that address.
  void enqueue(const void* address) const;
  /// False if it timed out.
  [[nodiscard]] bool awaitWakeUp(const void* address) const;
  /// True if there was a waiter.
  bool wake(const void* address, bool all) const;

private:
  [[nodiscard]] bool mayTimeOutEarly() const;

  std::uint64_t caller_;
  const timespec* deadline_;
};

inline std::uint64_t ownMark() {
  return ownerMark | ownId;
}

/// Takes the place of the futex system call, with the registers that it has.
extern "C" void lockgapFutexEntry();

} // namespace lockgap::explore
