// Deferred cancellation. glibc's own works by signals, and on a word that is not explored.

#include "analyzer/engines/explore/preload/preload.h"

#include <unistd.h>

namespace lockgap::explore {
namespace {

constinit thread_local std::uint64_t wasCancelled;

decltype(&sleep) sleepSeconds;
decltype(&usleep) sleepMicroseconds;
decltype(&nanosleep) sleepNanoseconds;
decltype(&clock_nanosleep) sleepByClock;
decltype(&pause) awaitSignal;
decltype(&pthread_setcanceltype) setCancelType;

__attribute__((constructor)) void findOriginals() {
  sleepSeconds = original(sleep, "sleep");
  sleepMicroseconds = original(usleep, "usleep");
  sleepNanoseconds = original(nanosleep, "nanosleep");
  sleepByClock = original(clock_nanosleep, "clock_nanosleep");
  awaitSignal = original(pause, "pause");
  setCancelType = original(pthread_setcanceltype, "pthread_setcanceltype");
}

} // namespace

bool mayBeCancelled() {
  return request(Request::IsShared, addressOf(&wasCancelled)) != 0;
}

bool isToBeCancelled() {
  if (__atomic_load_n(&wasCancelled, __ATOMIC_RELAXED) == 0)
    return false;
  int state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  pthread_setcancelstate(state, nullptr);
  return state == PTHREAD_CANCEL_ENABLE;
}

void exitCancelled() {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
  pthread_exit(PTHREAD_CANCELED);
}

void testCancel() {
  if (isToBeCancelled())
    exitCancelled();
}

// NOLINTBEGIN(readability-identifier-naming)
LOCKGAP_EXPORT int pthread_cancel(pthread_t thread) {
  std::uint64_t& word = ofThread(thread, wasCancelled);
  request(Request::Share, addressOf(&word));
  __atomic_store_n(&word, 1, __ATOMIC_SEQ_CST);
  return 0;
}

LOCKGAP_EXPORT int pthread_setcanceltype(int type, int* old) {
  if (type == PTHREAD_CANCEL_ASYNCHRONOUS && mayBeCancelled())
    request(Request::Refuse, addressOf("asynchronous cancellation"), LOCKGAP_CALLER);
  return setCancelType(type, old);
}

LOCKGAP_EXPORT int pause() {
  do
    testCancel();
  while (mayBeCancelled());
  return awaitSignal();
}

// clang-format off
LOCKGAP_EXPORT void pthread_testcancel() { testCancel(); }
LOCKGAP_EXPORT unsigned sleep(unsigned time) { testCancel(); return sleepSeconds(time); }
LOCKGAP_EXPORT int usleep(useconds_t time) { testCancel(); return sleepMicroseconds(time); }
LOCKGAP_EXPORT int nanosleep(const timespec* time, timespec* left) { testCancel(); return sleepNanoseconds(time, left); }
LOCKGAP_EXPORT int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) { testCancel(); return sleepByClock(clock, flags, time, left); }
// clang-format on
// NOLINTEND(readability-identifier-naming)

} // namespace lockgap::explore
