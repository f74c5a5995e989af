#pragma once

#include "analyzer/engines/explore/preload/requests.h"

#include <ctime>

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

[[noreturn]] inline void fail(bool isAssertion, const char* message, std::uint64_t caller) {
  request(Request::Fail, isAssertion ? 1 : 0, addressOf(message), caller);
  __builtin_unreachable();
}

} // namespace lockgap::explore
