#pragma once

#include "analyzer/engines/explore/preload/preload.h"

namespace lockgap::explore {

inline constexpr std::int64_t second = 1'000'000'000;
inline constexpr unsigned everyone = maxThreads;
inline constexpr std::uint64_t cancelled = timedOut - 1;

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
  /// The same at a cancellation point, where it may also give `cancelled`.
  std::uint64_t awaitOrCancel(Sync sync, Sync attempt, const volatile void* word,
                              std::uint64_t argument = 0) const;

  /// On the explorer's set of waiters for that address.
  void enqueue(const void* address) const;
  /// Returns how many it woke.
  unsigned wake(const void* address, unsigned most) const;

  [[nodiscard]] std::uint64_t caller() const { return caller_; }
  [[nodiscard]] bool hasValidDeadline() const {
    return deadline_ == nullptr || (deadline_->tv_nsec >= 0 && deadline_->tv_nsec < second);
  }

private:
  [[nodiscard]] bool mayTimeOutEarly() const;

  std::uint64_t caller_;
  const timespec* deadline_;
};

#define HERE Waiter(LOCKGAP_CALLER)
#define UNTIL(deadline) Waiter(LOCKGAP_CALLER, deadline)

/// In a set of waiters.
inline std::uint64_t ownBit() {
  return std::uint64_t{1} << ownId;
}

inline std::uint64_t ownMark() {
  return ownerMark | ownId;
}

/// Not std::popcount(), which would need gcc's library.
inline unsigned countOf(std::uint64_t waiters) {
  unsigned count = 0;
  for (; waiters != 0; waiters &= waiters - 1)
    ++count;
  return count;
}

std::int64_t nanosecondsOf(const timespec& time);
/// The explorer's for that address: a set of waiters, and a lock.
const std::uint64_t* wordsFor(const void* address);

} // namespace lockgap::explore
