#include "analyzer/engines/explore/preload/waiting.h"

#include <array>
#include <cerrno>
#include <linux/futex.h>

namespace lockgap::explore {
namespace {

/// Of each waiter; 0 for all bits. A word each, so that threads do not seem to share it.
std::array<std::uint64_t, maxThreads> bitsets;

long wakeMatching(const void* key, unsigned most, std::uint32_t bitset, const Waiter& waiter) {
  const std::uint64_t* waiters = wordsFor(key);
  std::uint64_t left = waiter.step(Sync::Peek, waiters) & ~wakeUpOnOffer;
  for (unsigned thread = 0; thread < maxThreads; ++thread) {
    if ((left >> thread & 1U) != 0 && bitsets[thread] != 0 && (bitsets[thread] & bitset) == 0)
      left &= ~(std::uint64_t{1} << thread);
  }
  unsigned woken = 0;
  for (; left != 0 && woken < most; left &= left - 1) {
    if (countOf(left) > most - woken && request(Request::Choose, waiter.caller()) != 0)
      continue;
    const std::uint64_t chosen = left & -left;
    woken += countOf(waiter.step(Sync::WakeSome, waiters, chosen) & chosen);
  }
  return woken;
}

} // namespace

/// As in the kernel, a lock makes checking the word and joining the waiters one step.
extern "C" __attribute__((used)) long lockgapFutex(const std::uint32_t* word, int command,
                                                   std::uint32_t value, const timespec* timeout,
                                                   std::uint64_t caller, std::uint32_t bitset) {
  const int kind = command & FUTEX_CMD_MASK;
  const bool wakes = kind == FUTEX_WAKE || kind == FUTEX_WAKE_BITSET;
  bitset = kind == FUTEX_WAKE || kind == FUTEX_WAIT ? FUTEX_BITSET_MATCH_ANY : bitset;
  timeout = wakes ? nullptr : timeout;
  if (bitset == 0 || addressOf(word) % sizeof(*word) != 0 ||
      !Waiter(caller, timeout).hasValidDeadline())
    return -EINVAL;
  timespec deadline{};
  if (timeout != nullptr) {
    const auto start =
        static_cast<std::int64_t>(kind == FUTEX_WAIT ? request(Request::KnownTime) : 0);
    const std::int64_t when = start + nanosecondsOf(*timeout);
    deadline = {when / second, when % second};
  }

  const Waiter waiter(caller, timeout == nullptr ? nullptr : &deadline);
  const auto* key = std::bit_cast<const void*>(
      addressOf(word) | ((command & FUTEX_PRIVATE_FLAG) != 0 ? 0 : sharedFutexBit));
  const std::uint64_t* lock = wordsFor(key) + 1;
  waiter.step(Sync::Lock, lock, ownMark());
  if (wakes) {
    // The kernel wakes one even if it is asked for none.
    const auto most = static_cast<unsigned>(std::max(static_cast<int>(value), 1));
    const long woken = bitset == FUTEX_BITSET_MATCH_ANY ? waiter.wake(key, most)
                                                        : wakeMatching(key, most, bitset, waiter);
    waiter.step(Sync::Unlock, lock);
    return woken;
  }
  const bool waits = __atomic_load_n(word, __ATOMIC_SEQ_CST) == value;
  if (waits) {
    bitsets[ownId] = bitset == FUTEX_BITSET_MATCH_ANY ? 0 : bitset;
    waiter.enqueue(key);
  }
  waiter.step(Sync::Unlock, lock);
  if (!waits)
    return -EAGAIN;
  return waiter.await(Sync::AwaitWakeUp, Sync::GiveUp, wordsFor(key), ownBit()) == timedOut
             ? -ETIMEDOUT
             : 0;
}

// A system call leaves the red zone and all registers but three alone. rcx has where to go on. The
// frame is described, so that a step in here can be shown at the program's own line.
asm(R"(
  .pushsection .text
  .globl lockgapFutexEntry
  .hidden lockgapFutexEntry
lockgapFutexEntry:
  .cfi_startproc
  lea -128(%rsp), %rsp
  .irp name, rcx, rdx, rsi, rdi, r8, r9, r10, rbp
    push %\name
  .endr
  mov %rsp, %rbp
  .cfi_def_cfa %rbp, 192
  .cfi_offset %rip, -136
  .cfi_offset %rbp, -192
  and $-16, %rsp
  lea -2(%rcx), %r8
  mov %r10, %rcx
  call lockgapFutex
  mov %rbp, %rsp
  .irp name, rbp, r10, r9, r8, rdi, rsi, rdx, rcx
    pop %\name
  .endr
  lea 128(%rsp), %rsp
  jmp *%rcx
  .cfi_endproc
  .popsection
)");

} // namespace lockgap::explore
