#pragma once

#include "analyzer/engines/explore/preload/requests.h"

#include <bit>
#include <ctime>
#include <dlfcn.h>
#include <pthread.h>

/// The library that is loaded into an explored program. It replaces what would otherwise make
/// threads depend on each other in ways that the program never asked for.
namespace lockgap::explore {

#define LOCKGAP_EXPORT extern "C" __attribute__((visibility("default")))
#define LOCKGAP_CALLER (reinterpret_cast<std::uint64_t>(__builtin_return_address(0)) - 1)

extern constinit thread_local unsigned ownId;

inline std::uint64_t request(Request what, std::uint64_t a = 0, std::uint64_t b = 0,
                             std::uint64_t c = 0, std::uint64_t d = 0, std::uint64_t e = 0) {
  std::uint64_t result = firstRequest + static_cast<std::uint64_t>(what);
  asm volatile("mov %4, %%r10; mov %5, %%r8; syscall"
               : "+a"(result)
               : "D"(a), "S"(b), "d"(c), "r"(d), "r"(e)
               : "rcx", "r8", "r10", "r11", "memory");
  return result;
}

inline std::uint64_t addressOf(const volatile void* pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}

/// Another thread's instance of a thread-local variable.
template <typename Value> Value& ofThread(pthread_t thread, Value& own) {
  return *std::bit_cast<Value*>(addressOf(&own) - pthread_self() + thread);
}

template <typename Function> Function* original(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// Whether any execution has cancelled this thread.
bool mayBeCancelled();
/// Whether this one has, and the thread allows it.
bool isToBeCancelled();
[[noreturn]] void exitCancelled();
void testCancel();

/// Takes the place of the futex system call, with the registers that it has.
extern "C" void lockgapFutexEntry();
extern "C" long lockgapFutex(const std::uint32_t* word, int command, std::uint32_t value,
                             const timespec* timeout, std::uint64_t caller, std::uint32_t bitset);
/// What the kernel does for a thread that exits with robust mutexes.
void abandonMutexes();
/// Tells the explorer which functions of the C and C++ libraries run as one step.
void announceOpaqueFunctions();

[[noreturn]] inline void fail(bool isAssertion, const char* message, std::uint64_t caller) {
  request(Request::Fail, isAssertion ? 1 : 0, addressOf(message), caller);
  __builtin_unreachable();
}

} // namespace lockgap::explore
