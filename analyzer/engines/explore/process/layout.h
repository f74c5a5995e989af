#pragma once

#include "analyzer/engines/explore/preload/requests.h"
#include "analyzer/engines/explore/search/program.h"

#include <bit>

namespace lockgap::explore {

/// The program lives in the low addresses of lockgap's own process, always at the same ones.
namespace layout {
inline constexpr Address pageSize = 4096;
inline constexpr Address first = 0x10000;
inline constexpr Address executable = 0x1'0000'0000;
inline constexpr Address mappings = 0x2'0000'0000;
inline constexpr Address stacks = 0x8'0000'0000;
/// Each thread's stack is the upper half of its region, so that it overflows into nothing.
inline constexpr Address stackRegion = 2 * stackSize;
/// The explorer's own words for threads and for waiters.
inline constexpr Address words = 0x9'0000'0000;
inline constexpr Address wordsSize = Address{16} << 20U;
inline constexpr Address clockWord = words + maxThreads * sizeof(std::uint64_t);
/// It stays 0.
inline constexpr Address zeroWord = clockWord + 8;
inline constexpr Address wordsForWaiters = zeroWord + 8;
inline constexpr Address heaps = 0xc'0000'0000;
inline constexpr Address heapRegion = Address{256} << 20U;
inline constexpr Address end = 0x10'0000'0000;
/// glibc keeps a thread's descriptor at the top of its stack.
inline constexpr Address descriptorSize = 2560;

/// It becomes 1 when the thread has finished.
constexpr Address finishedWord(ThreadId thread) {
  return words + Address{thread} * 8;
}
constexpr Address stackOf(ThreadId thread) {
  return stacks + thread * stackRegion + stackSize;
}
constexpr Address heapOf(ThreadId thread) {
  return heaps + thread * heapRegion;
}
constexpr Address roundedUp(Address size) {
  return (size + pageSize - 1) & ~(pageSize - 1);
}
} // namespace layout

template <typename Value = std::uint8_t> Value* pointerTo(Address address) {
  return std::bit_cast<Value*>(address);
}

} // namespace lockgap::explore
