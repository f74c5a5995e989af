// glibc's allocator gives addresses that depend on the order in which threads ran. Here each thread
// has a heap of its own, and keeps what it frees.

#include "analyzer/engines/explore/preload/preload.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <sys/mman.h>

namespace lockgap::explore {
namespace {

constexpr size_t alignment = 16;
constexpr size_t chunkSize = size_t{1} << 20U;
constexpr size_t largestBlock = size_t{1} << 36U;
constexpr std::uint64_t inUse = 0xa110ca7ed;
constexpr std::uint64_t freed = 0xf4eed;

struct Header {
  std::uint64_t state;
  size_t size;
};

/// By the logarithm of their size.
thread_local std::array<void*, 40> freeBlocks;
thread_local char* next;
thread_local size_t room;

Header& headerOf(void* block) {
  return static_cast<Header*>(block)[-1];
}

void* carve(size_t size, size_t align) {
  const size_t needed = size + align + sizeof(Header);
  if (needed > room) {
    const size_t length = std::max(needed, chunkSize);
    void* chunk = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED)
      return nullptr;
    next = static_cast<char*>(chunk);
    room = length;
  }
  const size_t gap = sizeof(Header) + (-(addressOf(next) + sizeof(Header)) & (align - 1));
  void* block = next + gap;
  next += gap + size;
  room -= gap + size;
  headerOf(block) = {inUse, size};
  return block;
}

void* allocate(size_t wanted, size_t align, bool zeroed) {
  if (wanted > largestBlock || align > largestBlock) {
    errno = ENOMEM;
    return nullptr;
  }
  const size_t size = std::bit_ceil(std::max(wanted, alignment));
  void*& first = freeBlocks[std::countr_zero(size)];
  void* block = first;
  if (block == nullptr || align > alignment)
    return carve(size, std::bit_ceil(std::max(align, alignment)));
  first = *static_cast<void**>(block);
  headerOf(block).state = inUse;
  return zeroed ? std::memset(block, 0, wanted) : block;
}

void release(void* block, std::uint64_t caller) {
  if (block == nullptr)
    return;
  Header& header = headerOf(block);
  if (header.state != inUse)
    fail(false, header.state == freed ? "double free" : "free() of an invalid pointer", caller);
  header.state = freed;
  // As in glibc, this is what a use after the free finds there.
  void*& first = freeBlocks[std::countr_zero(header.size)];
  *static_cast<void**>(block) = first;
  first = block;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
LOCKGAP_EXPORT void* malloc(size_t size) noexcept {
  return allocate(size, alignment, false);
}

LOCKGAP_EXPORT void* calloc(size_t count, size_t size) noexcept {
  size_t total = 0;
  return allocate(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total, alignment, true);
}

LOCKGAP_EXPORT void* memalign(size_t align, size_t size) noexcept {
  return allocate(size, align, false);
}

LOCKGAP_EXPORT void* aligned_alloc(size_t align, size_t size) noexcept {
  return allocate(size, align, false);
}

LOCKGAP_EXPORT void* valloc(size_t size) noexcept {
  return allocate(size, 4096, false);
}

LOCKGAP_EXPORT int posix_memalign(void** block, size_t align, size_t size) noexcept {
  *block = allocate(size, align, false);
  return *block == nullptr ? ENOMEM : 0;
}

LOCKGAP_EXPORT void free(void* block) noexcept {
  release(block, LOCKGAP_CALLER);
}

LOCKGAP_EXPORT size_t malloc_usable_size(void* block) noexcept {
  return block == nullptr ? 0 : headerOf(block).size;
}

LOCKGAP_EXPORT void* realloc(void* block, size_t size) noexcept {
  const size_t had = block == nullptr ? 0 : headerOf(block).size;
  if (size != 0 && size <= had)
    return block;
  void* larger = size == 0 && block != nullptr ? nullptr : allocate(size, alignment, false);
  if (larger != nullptr && block != nullptr)
    std::memcpy(larger, block, had);
  if (larger != nullptr || size == 0)
    release(block, LOCKGAP_CALLER);
  return larger;
}
// NOLINTEND(readability-identifier-naming)

} // namespace lockgap::explore
