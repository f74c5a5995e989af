#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

/// Every way for threads to wait for each other is built from these atomic steps on one word.
namespace lockgap::explore {

enum class Sync : std::uint8_t {
  // On a lock's word: 0, a number of readers, or its owner's mark. The argument is the caller's.
  Lock,
  /// Like Lock, but its owner passes.
  LockOrOwn,
  TryLock,
  /// A writer's own mark passes, as the argument.
  ReadLock,
  TryReadLock,
  Unlock,
  // On a counter.
  Add,
  Take,
  TryTake,
  AwaitAtLeast,
  Read,
  // On a set of waiters, which has 64 bits. The argument is the caller's bit.
  Enqueue,
  AwaitWakeUp,
  GiveUp,
  WakeOne,
  AwaitClaim,
  WakeAll,
  /// These wake the waiters that are in the argument, and none.
  WakeSome,
  Peek,
  // On the clock, in nanoseconds.
  /// It moves on to the argument, if that is later, and ticks.
  Tick,
  Sleep,
};

inline constexpr std::uint64_t ownerMark = 1U << 31U;
/// Any waiter may take this wake-up. That leaves the choice to the scheduler, which tries them all.
inline constexpr std::uint64_t wakeUpOnOffer = 1ULL << 63U;
/// Reading the clock takes this long, so that a wait for a time ends.
inline constexpr std::uint64_t tickNanoseconds = 1'000'000;

constexpr unsigned sizeOfWord(Sync sync) {
  return sync >= Sync::Enqueue ? 8 : 4;
}

constexpr bool mayBlock(Sync sync) {
  return sync != Sync::TryLock && sync != Sync::TryReadLock && sync != Sync::Unlock &&
         sync != Sync::Add && sync != Sync::TryTake && sync != Sync::Enqueue &&
         sync != Sync::Read && sync != Sync::GiveUp && sync < Sync::Peek;
}

constexpr bool canPass(Sync sync, std::uint64_t word, std::uint64_t argument) {
  switch (sync) {
  case Sync::Lock:
    return word == 0;
  case Sync::LockOrOwn:
    return word == 0 || word == argument;
  case Sync::ReadLock:
    return word < ownerMark || word == argument;
  case Sync::Take:
    return word != 0;
  case Sync::AwaitAtLeast:
    return word >= argument;
  case Sync::AwaitWakeUp:
    return (word & argument) == 0 || (word & wakeUpOnOffer) != 0;
  case Sync::WakeOne:
  case Sync::AwaitClaim:
  case Sync::WakeAll:
  case Sync::WakeSome:
    return (word & wakeUpOnOffer) == 0;
  default:
    return true;
  }
}

constexpr std::uint64_t wordAfter(Sync sync, std::uint64_t word, std::uint64_t argument) {
  switch (sync) {
  case Sync::Lock:
  case Sync::LockOrOwn:
  case Sync::TryLock:
    return word == 0 ? argument : word;
  case Sync::ReadLock:
  case Sync::TryReadLock:
    return word < ownerMark ? word + 1 : word;
  case Sync::Unlock:
    return word == 0 || word >= ownerMark ? 0 : word - 1;
  case Sync::Add:
  case Sync::Sleep:
    return word + argument;
  case Sync::Take:
  case Sync::TryTake:
    return word == 0 ? 0 : word - 1;
  case Sync::Enqueue:
    return word | argument;
  case Sync::AwaitWakeUp:
  case Sync::GiveUp:
    return (word & argument) == 0 ? word : word & ~argument & ~wakeUpOnOffer;
  case Sync::WakeOne:
    return std::popcount(word) <= 1 ? 0 : word | wakeUpOnOffer;
  case Sync::WakeAll:
    return 0;
  case Sync::WakeSome:
    return word & ~argument;
  case Sync::Tick:
    return std::max(word, argument) + tickNanoseconds;
  default:
    return word;
  }
}

/// A sleep does not: sleeps add up to the same in any order, and tell their threads nothing.
constexpr bool countsAsWrite(Sync sync, std::uint64_t word, std::uint64_t argument) {
  return sync != Sync::Sleep && wordAfter(sync, word, argument) != word;
}

} // namespace lockgap::explore
