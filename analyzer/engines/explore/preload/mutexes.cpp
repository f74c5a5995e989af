// Mutexes and condition variables. Each call is a step or two, where glibc's own would be dozens of
// accesses to interleave. They keep glibc's layouts, so that its functions for initialising and
// destroying still serve.

#include "analyzer/engines/explore/preload/waiting.h"

#include <cerrno>
#include <climits>
#include <cstddef>
#include <pthread.h>
#include <threads.h>
#include <utility>

namespace lockgap::explore {
namespace {

// In glibc's `__kind`.
constexpr int typeBits = 3;
constexpr int robustBit = 16;
constexpr int inheritBit = 32;
// In `__owner`, of a robust mutex.
constexpr int inconsistent = INT_MAX;
constexpr int notRecoverable = INT_MAX - 1;

/// The mutexes that know their owner, as far as this thread is that, chained by their `__list`.
/// Asking the mutex would be a race.
thread_local __pthread_list_t* held;

int typeOf(const pthread_mutex_t* mutex) {
  return mutex->__data.__kind & typeBits;
}

bool isRobust(const pthread_mutex_t* mutex) {
  return (mutex->__data.__kind & robustBit) != 0;
}

bool isKnownToKernel(const pthread_mutex_t* mutex) {
  return (mutex->__data.__kind & (robustBit | inheritBit)) != 0;
}

bool knowsOwner(const pthread_mutex_t* mutex) {
  return typeOf(mutex) == PTHREAD_MUTEX_RECURSIVE || typeOf(mutex) == PTHREAD_MUTEX_ERRORCHECK ||
         isKnownToKernel(mutex);
}

/// What points to it in the chain, which is null if it is not there.
__pthread_list_t*& linkTo(pthread_mutex_t* mutex) {
  __pthread_list_t** link = &held;
  while (*link != nullptr && *link != &mutex->__data.__list)
    link = &(*link)->__next;
  return *link;
}

bool isLost(const pthread_mutex_t* mutex) {
  return isRobust(mutex) && mutex->__data.__owner == notRecoverable;
}

int acquired(pthread_mutex_t* mutex, const Waiter& waiter, bool onlyTried = false) {
  // glibc's trylock fails too, but leaves it locked for good.
  if (isLost(mutex) && !onlyTried) {
    waiter.step(Sync::Unlock, mutex);
    return ENOTRECOVERABLE;
  }
  // By this, pthread_mutex_destroy() tells that it is busy.
  mutex->__data.__nusers = 1;
  if (knowsOwner(mutex))
    mutex->__data.__list.__next = std::exchange(held, &mutex->__data.__list);
  if (!isRobust(mutex))
    return 0;
  if (isLost(mutex))
    return ENOTRECOVERABLE;
  request(Request::CleanUpAtExit);
  return mutex->__data.__owner == inconsistent ? EOWNERDEAD : 0;
}

int lock(pthread_mutex_t* mutex, const Waiter& waiter, bool onlyTries = false) {
  if (knowsOwner(mutex) && linkTo(mutex) != nullptr) {
    if (typeOf(mutex) == PTHREAD_MUTEX_RECURSIVE) {
      ++mutex->__data.__count;
      return 0;
    }
    if (typeOf(mutex) == PTHREAD_MUTEX_ERRORCHECK)
      return onlyTries && !isKnownToKernel(mutex) ? EBUSY : EDEADLK;
  }
  // A deadline is looked at only if there is need to wait.
  if (onlyTries || !waiter.hasValidDeadline()) {
    const int busy = onlyTries ? EBUSY : EINVAL;
    return waiter.step(Sync::TryLock, mutex, ownMark()) == 0 ? acquired(mutex, waiter, onlyTries)
                                                             : busy;
  }
  const std::uint64_t was = waiter.await(Sync::Lock, Sync::TryLock, mutex, ownMark());
  return was == timedOut ? ETIMEDOUT : acquired(mutex, waiter);
}

bool mayUnlock(pthread_mutex_t* mutex) {
  return !knowsOwner(mutex) || linkTo(mutex) != nullptr;
}

int unlock(pthread_mutex_t* mutex, const Waiter& waiter) {
  if (!mayUnlock(mutex))
    return EPERM;
  if (knowsOwner(mutex)) {
    const bool isInconsistent = isRobust(mutex) && mutex->__data.__owner == inconsistent;
    if (mutex->__data.__count != 0) {
      --mutex->__data.__count;
      return isInconsistent ? ENOTRECOVERABLE : 0;
    }
    if (isInconsistent)
      mutex->__data.__owner = notRecoverable;
    linkTo(mutex) = mutex->__data.__list.__next;
  }
  mutex->__data.__nusers = 0;
  waiter.step(Sync::Unlock, mutex);
  return 0;
}

/// A spurious wake-up is a wait that ends at once. One that came later would be no different.
[[gnu::noinline]] int wait(void* condition, pthread_mutex_t* mutex, const timespec* deadline,
                           std::uint64_t caller, bool isSpurious) {
  const Waiter waiter(caller, deadline);
  if (!waiter.hasValidDeadline())
    return EINVAL;
  if (!mayUnlock(mutex))
    return EPERM;
  if (!isSpurious)
    waiter.enqueue(condition);
  unlock(mutex, waiter);
  const std::uint64_t was = isSpurious ? 0
                                       : waiter.awaitOrCancel(Sync::AwaitWakeUp, Sync::GiveUp,
                                                              wordsFor(condition), ownBit());
  const int error = lock(mutex, Waiter(caller));
  if (was == cancelled)
    exitCancelled();
  return error == 0 && was == timedOut ? ETIMEDOUT : error;
}

pthread_mutex_t* asPosix(mtx_t* mutex) {
  return reinterpret_cast<pthread_mutex_t*>(mutex);
}

int asC11(int error) {
  if (error == EBUSY || error == ETIMEDOUT)
    return error == EBUSY ? thrd_busy : thrd_timedout;
  return error == 0 ? thrd_success : thrd_error;
}

} // namespace

void abandonMutexes() {
  while (held != nullptr) {
    auto* mutex = std::bit_cast<pthread_mutex_t*>(addressOf(std::exchange(held, held->__next)) -
                                                  offsetof(pthread_mutex_t, __data.__list));
    if (!isRobust(mutex) || isLost(mutex))
      continue;
    mutex->__data.__owner = inconsistent;
    mutex->__data.__count = 0;
    Waiter(0).step(Sync::Unlock, mutex);
  }
}

// NOLINTBEGIN(readability-identifier-naming)
LOCKGAP_EXPORT int pthread_mutex_consistent(pthread_mutex_t* mutex) noexcept {
  if (!isRobust(mutex) || mutex->__data.__owner != inconsistent)
    return EINVAL;
  mutex->__data.__owner = 0;
  return 0;
}

// clang-format off
#define WAIT(condition, mutex, deadline) \
  wait(condition, mutex, deadline, LOCKGAP_CALLER, request(Request::WakeSpuriously, LOCKGAP_CALLER) != 0)

LOCKGAP_EXPORT int pthread_mutex_lock(pthread_mutex_t* m) noexcept { return lock(m, HERE); }
LOCKGAP_EXPORT int pthread_mutex_trylock(pthread_mutex_t* m) noexcept { return lock(m, HERE, true); }
LOCKGAP_EXPORT int pthread_mutex_unlock(pthread_mutex_t* m) noexcept { return unlock(m, HERE); }
LOCKGAP_EXPORT int pthread_mutex_timedlock(pthread_mutex_t* m, const timespec* t) noexcept { return lock(m, UNTIL(t)); }
LOCKGAP_EXPORT int pthread_mutex_clocklock(pthread_mutex_t* m, clockid_t, const timespec* t) noexcept { return lock(m, UNTIL(t)); }

LOCKGAP_EXPORT int pthread_cond_wait(pthread_cond_t* c, pthread_mutex_t* m) { return WAIT(c, m, nullptr); }
LOCKGAP_EXPORT int pthread_cond_timedwait(pthread_cond_t* c, pthread_mutex_t* m, const timespec* t) { return WAIT(c, m, t); }
LOCKGAP_EXPORT int pthread_cond_clockwait(pthread_cond_t* c, pthread_mutex_t* m, clockid_t, const timespec* t) { return WAIT(c, m, t); }
LOCKGAP_EXPORT int pthread_cond_signal(pthread_cond_t* c) noexcept { HERE.wake(c, 1); return 0; }
LOCKGAP_EXPORT int pthread_cond_broadcast(pthread_cond_t* c) noexcept { HERE.wake(c, everyone); return 0; }

LOCKGAP_EXPORT int mtx_lock(mtx_t* m) { return asC11(lock(asPosix(m), HERE)); }
LOCKGAP_EXPORT int mtx_trylock(mtx_t* m) { return asC11(lock(asPosix(m), HERE, true)); }
LOCKGAP_EXPORT int mtx_timedlock(mtx_t* m, const timespec* t) { return asC11(lock(asPosix(m), UNTIL(t))); }
LOCKGAP_EXPORT int mtx_unlock(mtx_t* m) { return asC11(unlock(asPosix(m), HERE)); }
LOCKGAP_EXPORT int cnd_wait(cnd_t* c, mtx_t* m) { return asC11(WAIT(c, asPosix(m), nullptr)); }
LOCKGAP_EXPORT int cnd_timedwait(cnd_t* c, mtx_t* m, const timespec* t) { return asC11(WAIT(c, asPosix(m), t)); }
LOCKGAP_EXPORT int cnd_signal(cnd_t* c) { HERE.wake(c, 1); return thrd_success; }
LOCKGAP_EXPORT int cnd_broadcast(cnd_t* c) { HERE.wake(c, everyone); return thrd_success; }
// clang-format on
// NOLINTEND(readability-identifier-naming)

} // namespace lockgap::explore
