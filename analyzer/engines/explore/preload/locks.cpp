// Each of these is a step or two, where glibc's own would be dozens of accesses to interleave. They
// keep glibc's layouts, so that its functions for initialising and destroying still serve.

#include "analyzer/engines/explore/preload/waiting.h"

#include <cerrno>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

namespace lockgap::explore {
namespace {

int kindOf(const pthread_mutex_t* mutex) {
  constexpr int kindBits = 3;
  const int kind = mutex->__data.__kind & kindBits;
  return kind == PTHREAD_MUTEX_ADAPTIVE_NP ? PTHREAD_MUTEX_NORMAL : kind;
}

int afterLocking(pthread_mutex_t* mutex, std::uint64_t was, int ifTaken) {
  if (was == ownMark() && kindOf(mutex) == PTHREAD_MUTEX_RECURSIVE) {
    ++mutex->__data.__count;
    return 0;
  }
  if (was == timedOut)
    return ETIMEDOUT;
  return was == 0 ? 0 : ifTaken;
}

int lock(pthread_mutex_t* mutex, const Waiter& waiter) {
  const Sync sync = kindOf(mutex) == PTHREAD_MUTEX_NORMAL ? Sync::Lock : Sync::LockOrOwn;
  return afterLocking(mutex, waiter.await(sync, Sync::TryLock, mutex, ownMark()), EDEADLK);
}

int tryLock(pthread_mutex_t* mutex, const Waiter& waiter) {
  return afterLocking(mutex, waiter.step(Sync::TryLock, mutex, ownMark()), EBUSY);
}

int unlock(pthread_mutex_t* mutex, const Waiter& waiter) {
  if (kindOf(mutex) == PTHREAD_MUTEX_RECURSIVE && mutex->__data.__count != 0) {
    --mutex->__data.__count;
    return 0;
  }
  const std::uint64_t owner = kindOf(mutex) == PTHREAD_MUTEX_NORMAL ? 0 : ownMark();
  return waiter.step(Sync::Unlock, mutex, owner) == owner || owner == 0 ? 0 : EPERM;
}

int wait(void* condition, pthread_mutex_t* mutex, std::uint64_t caller, const timespec* deadline) {
  const Waiter waiter(caller, deadline);
  waiter.enqueue(condition);
  unlock(mutex, waiter);
  const bool wasWoken = waiter.awaitWakeUp(condition);
  lock(mutex, Waiter(caller));
  return wasWoken ? 0 : ETIMEDOUT;
}

int lockToRead(pthread_rwlock_t* lock, const Waiter& waiter) {
  return waiter.await(Sync::ReadLock, Sync::TryReadLock, lock) == timedOut ? ETIMEDOUT : 0;
}

int lockToWrite(const volatile void* lock, const Waiter& waiter) {
  return waiter.await(Sync::Lock, Sync::TryLock, lock, ownMark()) == timedOut ? ETIMEDOUT : 0;
}

int failWith(int error) {
  errno = error;
  return -1;
}

int take(sem_t* semaphore, const Waiter& waiter) {
  return waiter.await(Sync::Take, Sync::TryTake, semaphore) == timedOut ? failWith(ETIMEDOUT) : 0;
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

// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
#define HERE Waiter(LOCKGAP_CALLER)
#define UNTIL(deadline) Waiter(LOCKGAP_CALLER, deadline)

LOCKGAP_EXPORT int pthread_mutex_lock(pthread_mutex_t* m) noexcept { return lock(m, HERE); }
LOCKGAP_EXPORT int pthread_mutex_trylock(pthread_mutex_t* m) noexcept { return tryLock(m, HERE); }
LOCKGAP_EXPORT int pthread_mutex_unlock(pthread_mutex_t* m) noexcept { return unlock(m, HERE); }
LOCKGAP_EXPORT int pthread_mutex_timedlock(pthread_mutex_t* m, const timespec* t) noexcept { return lock(m, UNTIL(t)); }
LOCKGAP_EXPORT int pthread_mutex_clocklock(pthread_mutex_t* m, clockid_t, const timespec* t) noexcept { return lock(m, UNTIL(t)); }

LOCKGAP_EXPORT int pthread_cond_wait(pthread_cond_t* c, pthread_mutex_t* m) { return wait(c, m, LOCKGAP_CALLER, nullptr); }
LOCKGAP_EXPORT int pthread_cond_timedwait(pthread_cond_t* c, pthread_mutex_t* m, const timespec* t) { return wait(c, m, LOCKGAP_CALLER, t); }
LOCKGAP_EXPORT int pthread_cond_clockwait(pthread_cond_t* c, pthread_mutex_t* m, clockid_t, const timespec* t) { return wait(c, m, LOCKGAP_CALLER, t); }
LOCKGAP_EXPORT int pthread_cond_signal(pthread_cond_t* c) noexcept { HERE.wake(c, false); return 0; }
LOCKGAP_EXPORT int pthread_cond_broadcast(pthread_cond_t* c) noexcept { HERE.wake(c, true); return 0; }

LOCKGAP_EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t* l) noexcept { return lockToRead(l, HERE); }
LOCKGAP_EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t* l) noexcept { return lockToWrite(l, HERE); }
LOCKGAP_EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t* l, const timespec* t) noexcept { return lockToRead(l, UNTIL(t)); }
LOCKGAP_EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t* l, const timespec* t) noexcept { return lockToWrite(l, UNTIL(t)); }
LOCKGAP_EXPORT int pthread_rwlock_clockrdlock(pthread_rwlock_t* l, clockid_t, const timespec* t) noexcept { return lockToRead(l, UNTIL(t)); }
LOCKGAP_EXPORT int pthread_rwlock_clockwrlock(pthread_rwlock_t* l, clockid_t, const timespec* t) noexcept { return lockToWrite(l, UNTIL(t)); }
LOCKGAP_EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t* l) noexcept { return HERE.step(Sync::TryReadLock, l) < ownerMark ? 0 : EBUSY; }
LOCKGAP_EXPORT int pthread_rwlock_trywrlock(pthread_rwlock_t* l) noexcept { return HERE.step(Sync::TryLock, l, ownMark()) == 0 ? 0 : EBUSY; }
LOCKGAP_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t* l) noexcept { HERE.step(Sync::Unlock, l); return 0; }

LOCKGAP_EXPORT int pthread_spin_init(pthread_spinlock_t* l, int) noexcept { *l = 0; return 0; }
LOCKGAP_EXPORT int pthread_spin_lock(pthread_spinlock_t* l) noexcept { return lockToWrite(l, HERE); }
LOCKGAP_EXPORT int pthread_spin_trylock(pthread_spinlock_t* l) noexcept { return HERE.step(Sync::TryLock, l, ownMark()) == 0 ? 0 : EBUSY; }
LOCKGAP_EXPORT int pthread_spin_unlock(pthread_spinlock_t* l) noexcept { HERE.step(Sync::Unlock, l); return 0; }

LOCKGAP_EXPORT int sem_wait(sem_t* s) { return take(s, HERE); }
LOCKGAP_EXPORT int sem_timedwait(sem_t* s, const timespec* t) { return take(s, UNTIL(t)); }
LOCKGAP_EXPORT int sem_clockwait(sem_t* s, clockid_t, const timespec* t) { return take(s, UNTIL(t)); }
LOCKGAP_EXPORT int sem_trywait(sem_t* s) noexcept { return HERE.step(Sync::TryTake, s) == 0 ? failWith(EAGAIN) : 0; }
LOCKGAP_EXPORT int sem_post(sem_t* s) noexcept { HERE.step(Sync::Add, s, 1); return 0; }
LOCKGAP_EXPORT int sem_getvalue(sem_t* s, int* value) noexcept { *value = static_cast<int>(HERE.step(Sync::Add, s, 0)); return 0; }

LOCKGAP_EXPORT int mtx_lock(mtx_t* m) { return asC11(lock(asPosix(m), HERE)); }
LOCKGAP_EXPORT int mtx_trylock(mtx_t* m) { return asC11(tryLock(asPosix(m), HERE)); }
LOCKGAP_EXPORT int mtx_timedlock(mtx_t* m, const timespec* t) { return asC11(lock(asPosix(m), UNTIL(t))); }
LOCKGAP_EXPORT int mtx_unlock(mtx_t* m) { return asC11(unlock(asPosix(m), HERE)); }
LOCKGAP_EXPORT int cnd_wait(cnd_t* c, mtx_t* m) { return asC11(wait(c, asPosix(m), LOCKGAP_CALLER, nullptr)); }
LOCKGAP_EXPORT int cnd_timedwait(cnd_t* c, mtx_t* m, const timespec* t) { return asC11(wait(c, asPosix(m), LOCKGAP_CALLER, t)); }
LOCKGAP_EXPORT int cnd_signal(cnd_t* c) { HERE.wake(c, false); return thrd_success; }
LOCKGAP_EXPORT int cnd_broadcast(cnd_t* c) { HERE.wake(c, true); return thrd_success; }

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
