// Threads are glibc's own, so that thread-local data, keys and pthread_exit() work as ever. But
// each gets a stack whose address does not depend on the schedule.

#include "analyzer/engines/explore/preload/waiting.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <execinfo.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

namespace lockgap::explore {

constinit thread_local unsigned ownId;

namespace {

struct Start {
  void* (*routine)(void*);
  void* argument;
  unsigned id;
  int detachState;
};

/// glibc's join mostly frees what is never used again here, and costs more than a small test does.
/// So a thread that returns leaves its result here. Different threads write the members, so each
/// has a word of its own.
struct Ending {
  void* result;
  std::uint64_t hasResult;
  std::uint64_t wasDetached;
};
constinit thread_local Ending ownEnding{};

decltype(&pthread_create) createThread;
decltype(&pthread_join) joinThread;
decltype(&pthread_detach) detachThread;
decltype(&pthread_getattr_np) describeThread;
long (*drawRandom)();

/// Does glibc's lazy set-up before the first thread, or each execution would repeat it.
void prepare() {
  createThread = original(pthread_create, "pthread_create");
  joinThread = original(pthread_join, "pthread_join");
  announceOpaqueFunctions();
  // backtrace() loads the unwinder now, so that pthread_exit() need not.
  void* frame = nullptr;
  backtrace(&frame, 0);
}

/// `idWord` is the one that the program gave to set_tid_address(), if it did.
[[noreturn]] void cleanUpAndExit(std::uint32_t* idWord) {
  abandonMutexes();
  if (idWord != nullptr) {
    __atomic_store_n(idWord, 0, __ATOMIC_SEQ_CST);
    lockgapFutex(idWord, FUTEX_WAKE, 1, nullptr, 0, 0);
  }
  syscall(SYS_exit, 0);
  __builtin_unreachable();
}

__attribute__((constructor)) void announce() {
  detachThread = original(pthread_detach, "pthread_detach");
  describeThread = original(pthread_getattr_np, "pthread_getattr_np");
  drawRandom = reinterpret_cast<long (*)()>(dlsym(RTLD_NEXT, "random"));
  request(Request::Entries, reinterpret_cast<std::uint64_t>(&lockgapFutexEntry),
          reinterpret_cast<std::uint64_t>(&cleanUpAndExit));
}

void* begin(void* record) {
  const Start& start = *static_cast<Start*>(record);
  ownId = start.id;
  ownEnding.result = start.routine(start.argument);
  ownEnding.hasResult = start.detachState == PTHREAD_CREATE_JOINABLE ? 1 : 0;
  return ownEnding.result;
}

int create(pthread_t* thread, const pthread_attr_t* wanted, Start start, std::uint64_t caller) {
  if (createThread == nullptr)
    prepare();
  start.detachState = PTHREAD_CREATE_JOINABLE;
  if (wanted != nullptr)
    pthread_attr_getdetachstate(wanted, &start.detachState);
  start.id = request(Request::Spawn, caller);
  auto* record = std::bit_cast<Start*>(request(Request::Stack, start.id));
  *record = start;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, start.detachState);
  pthread_attr_setstack(&attributes, record, stackSize);
  return createThread(thread, &attributes, begin, record);
}

int join(pthread_t thread, void** result, const Waiter& waiter, bool onlyTries = false) {
  if (pthread_equal(thread, pthread_self()) != 0)
    return onlyTries ? EBUSY : EDEADLK;
  const auto* finished =
      std::bit_cast<const std::uint32_t*>(request(Request::FinishedWord, thread));
  if (joinThread == nullptr || finished == nullptr)
    return ESRCH;
  if (onlyTries && waiter.step(Sync::Read, finished) == 0)
    return EBUSY;
  const std::uint64_t was =
      onlyTries ? 1 : waiter.awaitOrCancel(Sync::AwaitAtLeast, Sync::Read, finished, 1);
  if (was == cancelled)
    exitCancelled();
  if (was == timedOut)
    return ETIMEDOUT;
  const Ending& ending = ofThread(thread, ownEnding);
  void* returned = ending.result;
  const int error = ending.hasResult > ending.wasDetached ? 0 : joinThread(thread, &returned);
  if (result != nullptr)
    *result = returned;
  return error;
}

/// The threads share one sequence, so the order in which they draw from it matters.
long draw(std::uint64_t caller) {
  static std::uint32_t lock;
  const Waiter waiter(caller);
  waiter.step(Sync::Lock, &lock, ownMark());
  const long number = drawRandom();
  waiter.step(Sync::Unlock, &lock);
  return number;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
LOCKGAP_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                  void* (*routine)(void*), void* argument) noexcept {
  return create(thread, attributes, {routine, argument}, LOCKGAP_CALLER);
}

LOCKGAP_EXPORT int pthread_join(pthread_t thread, void** result) {
  return join(thread, result, Waiter(LOCKGAP_CALLER));
}

LOCKGAP_EXPORT int pthread_tryjoin_np(pthread_t thread, void** result) noexcept {
  return join(thread, result, Waiter(LOCKGAP_CALLER), true);
}

LOCKGAP_EXPORT int pthread_timedjoin_np(pthread_t thread, void** result, const timespec* deadline) {
  return join(thread, result, Waiter(LOCKGAP_CALLER, deadline));
}

LOCKGAP_EXPORT int pthread_clockjoin_np(pthread_t thread, void** result, clockid_t /*clock*/,
                                        const timespec* deadline) {
  return join(thread, result, Waiter(LOCKGAP_CALLER, deadline));
}

LOCKGAP_EXPORT int pthread_detach(pthread_t thread) noexcept {
  ofThread(thread, ownEnding).wasDetached = 1;
  return detachThread(thread);
}

/// glibc knows of no guard below a stack that it was given, and Rust's runtime insists on one.
LOCKGAP_EXPORT int pthread_getattr_np(pthread_t thread, pthread_attr_t* attributes) noexcept {
  const int error = describeThread(thread, attributes);
  if (error == 0)
    pthread_attr_setguardsize(attributes, 4096);
  return error;
}

LOCKGAP_EXPORT int thrd_create(thrd_t* thread, thrd_start_t routine, void* argument) {
  // Either result comes back in rax.
  const Start start{reinterpret_cast<void* (*)(void*)>(reinterpret_cast<void (*)()>(routine)),
                    argument};
  return create(thread, nullptr, start, LOCKGAP_CALLER) == 0 ? thrd_success : thrd_error;
}

LOCKGAP_EXPORT int thrd_join(thrd_t thread, int* result) {
  void* returned = nullptr;
  const int error = join(thread, &returned, Waiter(LOCKGAP_CALLER));
  if (result != nullptr)
    *result = static_cast<int>(addressOf(returned));
  return error == 0 ? thrd_success : thrd_error;
}

LOCKGAP_EXPORT long random() noexcept {
  return draw(LOCKGAP_CALLER);
}

LOCKGAP_EXPORT int rand() noexcept {
  return static_cast<int>(draw(LOCKGAP_CALLER));
}

LOCKGAP_EXPORT void __assert_fail(const char* condition, const char* file, unsigned line,
                                  const char* function) noexcept {
  std::array<char, 1024> message;
  std::snprintf(message.data(), message.size(), "%s:%u: %s: assertion `%s' failed", file, line,
                function == nullptr ? "?" : function, condition);
  fail(true, message.data(), LOCKGAP_CALLER);
}

LOCKGAP_EXPORT void abort() noexcept {
  fail(false, "abort() was called", LOCKGAP_CALLER);
}
// NOLINTEND(readability-identifier-naming)

} // namespace lockgap::explore
