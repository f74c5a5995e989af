// Read-write locks, spinlocks, semaphores and barriers, in the way of mutexes.cpp.

#include "analyzer/engines/explore/preload/waiting.h"

#include <cerrno>
#include <pthread.h>
#include <semaphore.h>

namespace lockgap::explore {
namespace {

/// How many writers wait for it, if that keeps new readers out.
const unsigned* writersAheadOf(const pthread_rwlock_t* lock) {
  const bool prefersWriters = lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
  return prefersWriters ? &lock->__data.__writers_futex : nullptr;
}

int errorOf(std::uint64_t was) {
  if (was == timedOut)
    return ETIMEDOUT;
  return was == ownMark() ? EDEADLK : 0;
}

int lockToRead(pthread_rwlock_t* lock, const Waiter& waiter) {
  if (!waiter.hasValidDeadline())
    return EINVAL;
  if (const unsigned* writers = writersAheadOf(lock)) {
    if (waiter.step(Sync::Read, lock) == ownMark())
      return EDEADLK;
    // Taking it with a mark of 0 only waits for it to be 0.
    if (waiter.await(Sync::Lock, Sync::Read, writers) == timedOut)
      return ETIMEDOUT;
  }
  return errorOf(waiter.await(Sync::ReadLock, Sync::TryReadLock, lock, ownMark()));
}

int tryLockToRead(pthread_rwlock_t* lock, const Waiter& waiter) {
  const unsigned* writers = writersAheadOf(lock);
  if (writers != nullptr && waiter.step(Sync::Read, writers) != 0)
    return EBUSY;
  return waiter.step(Sync::TryReadLock, lock) < ownerMark ? 0 : EBUSY;
}

int lockToWrite(pthread_rwlock_t* lock, const Waiter& waiter) {
  if (!waiter.hasValidDeadline())
    return EINVAL;
  const unsigned* writers = writersAheadOf(lock);
  if (writers != nullptr)
    waiter.step(Sync::Add, writers, 1);
  const int error = errorOf(waiter.await(Sync::LockOrOwn, Sync::TryLock, lock, ownMark()));
  if (writers != nullptr)
    waiter.step(Sync::TryTake, writers);
  return error;
}

int failWith(int error) {
  errno = error;
  return -1;
}

int take(sem_t* semaphore, const Waiter& waiter) {
  if (!waiter.hasValidDeadline())
    return failWith(EINVAL);
  testCancel();
  const std::uint64_t was = waiter.awaitOrCancel(Sync::Take, Sync::TryTake, semaphore);
  if (was == cancelled)
    exitCancelled();
  return was == timedOut ? failWith(ETIMEDOUT) : 0;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
LOCKGAP_EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t* l) noexcept { return lockToRead(l, HERE); }
LOCKGAP_EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t* l) noexcept { return lockToWrite(l, HERE); }
LOCKGAP_EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t* l, const timespec* t) noexcept { return lockToRead(l, UNTIL(t)); }
LOCKGAP_EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t* l, const timespec* t) noexcept { return lockToWrite(l, UNTIL(t)); }
LOCKGAP_EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t* l, clockid_t, const timespec* t) noexcept { return lockToRead(l, UNTIL(t)); }
LOCKGAP_EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t* l, clockid_t, const timespec* t) noexcept { return lockToWrite(l, UNTIL(t)); }
LOCKGAP_EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t* l) noexcept { return tryLockToRead(l, HERE); }
LOCKGAP_EXPORT int pthread_rwlock_trywrlock(pthread_rwlock_t* l) noexcept { return HERE.step(Sync::TryLock, l, ownMark()) == 0 ? 0 : EBUSY; }
LOCKGAP_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t* l) noexcept { HERE.step(Sync::Unlock, l); return 0; }

LOCKGAP_EXPORT int pthread_spin_init(pthread_spinlock_t* l, int) noexcept { *l = 0; return 0; }
LOCKGAP_EXPORT int pthread_spin_lock(pthread_spinlock_t* l) noexcept { HERE.step(Sync::Lock, l, ownMark()); return 0; }
LOCKGAP_EXPORT int pthread_spin_trylock(pthread_spinlock_t* l) noexcept { return HERE.step(Sync::TryLock, l, ownMark()) == 0 ? 0 : EBUSY; }
LOCKGAP_EXPORT int pthread_spin_unlock(pthread_spinlock_t* l) noexcept { request(Request::UnlockByStore, addressOf(l), LOCKGAP_CALLER); return 0; }

LOCKGAP_EXPORT int sem_wait(sem_t* s) { return take(s, HERE); }
LOCKGAP_EXPORT int sem_timedwait(sem_t* s, const timespec* t) { return take(s, UNTIL(t)); }
LOCKGAP_EXPORT int sem_clockwait(sem_t* s, clockid_t, const timespec* t) { return take(s, UNTIL(t)); }
LOCKGAP_EXPORT int sem_trywait(sem_t* s) noexcept { return HERE.step(Sync::TryTake, s) == 0 ? failWith(EAGAIN) : 0; }
LOCKGAP_EXPORT int sem_post(sem_t* s) noexcept { HERE.step(Sync::Add, s, 1); return 0; }
LOCKGAP_EXPORT int sem_getvalue(sem_t* s, int* value) noexcept { *value = static_cast<int>(HERE.step(Sync::Read, s)); return 0; }

LOCKGAP_EXPORT int pthread_barrier_destroy(pthread_barrier_t*) noexcept { return 0; }
// clang-format on

LOCKGAP_EXPORT int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  const std::uint64_t parties = reinterpret_cast<const std::uint32_t*>(barrier)[2];
  const std::uint64_t arrived = HERE.step(Sync::Add, barrier, 1) + 1;
  if (arrived % parties == 0)
    return PTHREAD_BARRIER_SERIAL_THREAD;
  HERE.step(Sync::AwaitAtLeast, barrier, arrived - arrived % parties + parties);
  return 0;
}
// NOLINTEND(readability-identifier-naming)

} // namespace lockgap::explore
