#pragma once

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
  ReadLock,
  TryReadLock,
  /// With an argument, only its owner may.
  Unlock,
  // On a counter.
  Add,
  Take,
  TryTake,
  AwaitAtLeast,
  // On a set of waiters, which has 64 bits. The argument is the caller's bit.
  Enqueue,
  AwaitWakeUp,
  GiveUp,
  WakeOne,
  AwaitClaim,
  WakeAll,
};

inline constexpr std::uint64_t ownerMark = 1U << 31U;
/// Any waiter may take this wake-up. That leaves the choice to the scheduler, which tries them all.
inline constexpr std::uint64_t wakeUpOnOffer = 1ULL << 63U;

constexpr unsigned sizeOfWord(Sync sync) {
  return sync >= Sync::Enqueue ? 8 : 4;
}

constexpr bool mayBlock(Sync sync) {
  return sync != Sync::TryLock && sync != Sync::TryReadLock && sync != Sync::Unlock &&
         sync != Sync::Add && sync != Sync::TryTake && sync != Sync::Enqueue &&
         sync != Sync::GiveUp;
}

constexpr bool canPass(Sync sync, std::uint64_t word, std::uint64_t argument) {
  switch (sync) {
  case Sync::Lock:
    return word == 0;
  case Sync::LockOrOwn:
    return word == 0 || word == argument;
  case Sync::ReadLock:
    return word < ownerMark;
  case Sync::Take:
    return word != 0;
  case Sync::AwaitAtLeast:
    return word >= argument;
  case Sync::AwaitWakeUp:
    return (word & argument) == 0 || (word & wakeUpOnOffer) != 0;
  case Sync::WakeOne:
  case Sync::AwaitClaim:
  case Sync::WakeAll:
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
    if (argument != 0 && word != argument)
      return word;
    return word == 0 || word >= ownerMark ? 0 : word - 1;
  case Sync::Add:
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
  default:
    return word;
  }
}

} // namespace lockgap::explore
