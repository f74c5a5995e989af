#pragma once

#include "analyzer/engines/explore/search/sync.h"

/// What the preloaded library asks of the explorer, as system calls that no kernel has.
namespace lockgap::explore {

inline constexpr std::uint64_t firstRequest = 0x4c470000;
/// A set of waiters has a bit for each.
inline constexpr unsigned maxThreads = 63;
inline constexpr std::uint64_t stackSize = std::uint64_t{8} << 20U;

enum class Request : std::uint8_t {
  /// (Sync, word, argument, caller, has a timeout) gives the word as it was, or `timedOut`.
  Sync,
  /// (caller) gives the id of the thread that is about to be made.
  Spawn,
  /// (id) gives the lowest address of that thread's stack.
  Stack,
  /// (pthread_t, caller)
  Join,
  /// (address) gives two words of the explorer's for it: a set of waiters, and a lock.
  WordsFor,
  /// (function) says that its accesses are the C library's own business.
  Opaque,
  /// (function) says where to send the futex system call.
  Futex,
  /// (nanoseconds) moves the thread's clock on to then.
  SleepUntil,
  /// (is an assertion, message, caller) does not return.
  Fail,
};

inline constexpr std::uint64_t timedOut = ~std::uint64_t{0};

} // namespace lockgap::explore
