// Threads are glibc's own, so that thread-local data, keys and pthread_exit() work as ever. But
// each gets a stack whose address does not depend on the schedule.

#include "analyzer/engines/explore/preload/waiting.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <threads.h>

namespace lockgap::explore {

constinit thread_local unsigned ownId;

namespace {

/// These take locks of the C library's own. Each runs as one step, and its accesses are not
/// explored.
constexpr std::array opaqueFunctions = {"pthread_create",
                                        "pthread_join",
                                        "pthread_detach",
                                        "pthread_key_create",
                                        "pthread_getattr_np",
                                        "printf",
                                        "fprintf",
                                        "vprintf",
                                        "vfprintf",
                                        "__printf_chk",
                                        "__fprintf_chk",
                                        "__vprintf_chk",
                                        "__vfprintf_chk",
                                        "dprintf",
                                        "puts",
                                        "fputs",
                                        "putchar",
                                        "putc",
                                        "fputc",
                                        "putwc",
                                        "fwrite",
                                        "fflush",
                                        "perror",
                                        "fopen",
                                        "fdopen",
                                        "fclose",
                                        "fread",
                                        "fgets",
                                        "getc",
                                        "fgetc",
                                        "getchar",
                                        "ungetc",
                                        "getline",
                                        "getdelim",
                                        "__isoc99_scanf",
                                        "__isoc99_fscanf",
                                        "setvbuf",
                                        "__cxa_atexit",
                                        "__cxa_thread_atexit_impl",
                                        "localtime",
                                        "localtime_r",
                                        "gmtime_r",
                                        "strerror",
                                        "dlsym",
                                        "dl_iterate_phdr",
                                        "__tls_get_addr"};

struct Start {
  void* (*routine)(void*);
  void* argument;
  unsigned id;
};

template <typename Function> Function* original(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

decltype(&pthread_create) createThread;
decltype(&pthread_join) joinThread;
long (*drawRandom)();

/// Does glibc's lazy set-up before the first thread, or each execution would repeat it.
void prepare() {
  createThread = original(pthread_create, "pthread_create");
  joinThread = original(pthread_join, "pthread_join");
  for (const char* name : opaqueFunctions)
    request(Request::Opaque, addressOf(dlsym(RTLD_NEXT, name)));
  // backtrace() loads the unwinder now, so that pthread_exit() need not.
  void* frame = nullptr;
  backtrace(&frame, 0);
}

__attribute__((constructor)) void announce() {
  drawRandom = reinterpret_cast<long (*)()>(dlsym(RTLD_NEXT, "random"));
  request(Request::Futex, reinterpret_cast<std::uint64_t>(&lockgapFutexEntry));
}

void* begin(void* record) {
  const Start& start = *static_cast<Start*>(record);
  ownId = start.id;
  return start.routine(start.argument);
}

int create(pthread_t* thread, const pthread_attr_t* wanted, Start start, std::uint64_t caller) {
  if (createThread == nullptr)
    prepare();
  int detachState = PTHREAD_CREATE_JOINABLE;
  if (wanted != nullptr)
    pthread_attr_getdetachstate(wanted, &detachState);
  start.id = request(Request::Spawn, caller);
  auto* record = std::bit_cast<Start*>(request(Request::Stack, start.id));
  *record = start;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, detachState);
  pthread_attr_setstack(&attributes, record, stackSize);
  return createThread(thread, &attributes, begin, record);
}

int join(pthread_t thread, void** result, std::uint64_t caller) {
  if (pthread_equal(thread, pthread_self()) != 0)
    return EDEADLK;
  if (joinThread == nullptr || request(Request::Join, thread, caller) != 0)
    return ESRCH;
  void* returned = nullptr;
  const int error = joinThread(thread, &returned);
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
  return join(thread, result, LOCKGAP_CALLER);
}

LOCKGAP_EXPORT int thrd_create(thrd_t* thread, thrd_start_t routine, void* argument) {
  // Either result comes back in rax.
  const Start start{reinterpret_cast<void* (*)(void*)>(reinterpret_cast<void (*)()>(routine)),
                    argument};
  return create(thread, nullptr, start, LOCKGAP_CALLER) == 0 ? thrd_success : thrd_error;
}

LOCKGAP_EXPORT int thrd_join(thrd_t thread, int* result) {
  void* returned = nullptr;
  const int error = join(thread, &returned, LOCKGAP_CALLER);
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
