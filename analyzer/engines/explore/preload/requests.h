#pragma once

#include "analyzer/engines/explore/search/sync.h"

/// What the preloaded library asks of the explorer, as system calls that no kernel has.
namespace lockgap::explore {

inline constexpr std::uint64_t firstRequest = 0x4c470000;
/// A set of waiters has a bit for each.
inline constexpr unsigned maxThreads = 63;
inline constexpr std::uint64_t stackSize = std::uint64_t{8} << 20U;
/// In nanoseconds. A wait of this length ends only when no thread can go on.
inline constexpr std::uint64_t longTimeout = 900'000'000;

enum class Request : std::uint8_t {
  /// (Sync, word, argument, caller, has a timeout) gives the word as it was, or `timedOut`.
  Sync,
  /// (caller) gives the id of the thread that is about to be made.
  Spawn,
  /// (id) gives the lowest address of that thread's stack.
  Stack,
  /// (pthread_t) gives the word that becomes 1 when that thread has finished, or 0.
  FinishedWord,
  /// (word, caller) frees a lock with a store that later loads may overtake.
  UnlockByStore,
  /// (caller) gives 0 or 1.
  Choose,
  /// (caller) gives 1 for a spurious wake-up. Registers that a call clobbers must be dead.
  WakeSpuriously,
  /// (address) gives two words of the explorer's for it: a set of waiters, and a lock.
  WordsFor,
  /// (function, only on a standard stream) says that its accesses are the library's own business.
  Opaque,
  /// (stream) names one.
  StandardStream,
  /// (function, function) says where to send the futex system call, and a thread that has to clean
  /// up as it exits.
  Entries,
  /// Says that this thread has to.
  CleanUpAtExit,
  /// Gives the time that the thread knows of, in nanoseconds.
  KnownTime,
  /// (nanoseconds, caller) moves the clock on to then.
  SleepUntil,
  /// (word) gives 1 if it is known to be shared.
  IsShared,
  /// (word) sees to it that it is.
  Share,
  /// (what is not supported, caller) does not return.
  Refuse,
  /// (is an assertion, message, caller) does not return.
  Fail,
};

/// In an address for WordsFor. Linux keeps the waiters on a shared futex apart from private ones.
inline constexpr std::uint64_t sharedFutexBit = std::uint64_t{1} << 63U;
inline constexpr std::uint64_t timedOut = ~std::uint64_t{0};

} // namespace lockgap::explore
