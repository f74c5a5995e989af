#include "analyzer/engines/explore/preload/waiting.h"

#include <cerrno>
#include <linux/futex.h>

namespace lockgap::explore {
namespace {

constexpr std::int64_t second = 1'000'000'000;

thread_local bool hasTimedOutEarly;

std::int64_t nanosecondsOf(const timespec& time) {
  constexpr std::int64_t longest = 4'000'000'000;
  return (time.tv_sec < longest ? time.tv_sec : longest) * second + time.tv_nsec;
}

std::int64_t now() {
  return static_cast<std::int64_t>(request(Request::SleepUntil, 0));
}

const std::uint64_t* wordsFor(const void* address) {
  return std::bit_cast<const std::uint64_t*>(request(Request::WordsFor, addressOf(address)));
}

std::uint64_t ownBit() {
  return std::uint64_t{1} << ownId;
}

} // namespace

std::uint64_t Waiter::step(Sync sync, const volatile void* word, std::uint64_t argument) const {
  return request(Request::Sync, static_cast<std::uint64_t>(sync), addressOf(word), argument,
                 caller_);
}

/// A short timeout can fire whatever the other threads are doing. Once is enough to see what comes
/// of that, and keeps a loop around it finite.
bool Waiter::mayTimeOutEarly() const {
  return deadline_ != nullptr && !hasTimedOutEarly &&
         nanosecondsOf(*deadline_) - now() < second * 9 / 10;
}

std::uint64_t Waiter::await(Sync sync, Sync attempt, const volatile void* word,
                            std::uint64_t argument) const {
  std::uint64_t was = 0;
  if (mayTimeOutEarly()) {
    was = step(attempt, word, argument);
    hasTimedOutEarly = !canPass(sync, was, argument);
    was = hasTimedOutEarly ? timedOut : was;
  } else {
    was = request(Request::Sync, static_cast<std::uint64_t>(sync), addressOf(word), argument,
                  caller_, deadline_ != nullptr ? 1 : 0);
    if (was == timedOut && attempt == Sync::GiveUp)
      step(attempt, word, argument);
  }
  if (was == timedOut && deadline_ != nullptr)
    request(Request::SleepUntil, nanosecondsOf(*deadline_));
  return was;
}

void Waiter::enqueue(const void* address) const {
  step(Sync::Enqueue, wordsFor(address), ownBit());
}

bool Waiter::awaitWakeUp(const void* address) const {
  return await(Sync::AwaitWakeUp, Sync::GiveUp, wordsFor(address), ownBit()) != timedOut;
}

bool Waiter::wake(const void* address, bool all) const {
  const std::uint64_t* waiters = wordsFor(address);
  const std::uint64_t were = step(all ? Sync::WakeAll : Sync::WakeOne, waiters);
  if (!all && (were & (were - 1)) != 0)
    step(Sync::AwaitClaim, waiters);
  return were != 0;
}

/// As in the kernel, a lock makes checking the word and joining the waiters one step.
extern "C" __attribute__((used)) long lockgapFutex(const std::uint32_t* word, int command,
                                                   std::uint32_t value, const timespec* timeout,
                                                   std::uint64_t caller) {
  const std::uint64_t* lock = wordsFor(word) + 1;
  const int kind = command & FUTEX_CMD_MASK;
  timespec deadline{};
  if (timeout != nullptr && (kind == FUTEX_WAIT || kind == FUTEX_WAIT_BITSET)) {
    const std::int64_t when = nanosecondsOf(*timeout) + (kind == FUTEX_WAIT ? now() : 0);
    deadline = {when / second, when % second};
  }
  const Waiter waiter(caller, timeout == nullptr ? nullptr : &deadline);
  waiter.step(Sync::Lock, lock, ownMark());
  if (kind == FUTEX_WAKE || kind == FUTEX_WAKE_BITSET) {
    const bool wokeAny = waiter.wake(word, value > 1);
    waiter.step(Sync::Unlock, lock);
    return wokeAny ? 1 : 0;
  }
  const bool waits = __atomic_load_n(word, __ATOMIC_SEQ_CST) == value;
  if (waits)
    waiter.enqueue(word);
  waiter.step(Sync::Unlock, lock);
  if (!waits)
    return -EAGAIN;
  return waiter.awaitWakeUp(word) ? 0 : -ETIMEDOUT;
}

// A system call leaves the red zone and all registers but three alone. rcx has where to go on.
asm(R"(
  .pushsection .text
  .globl lockgapFutexEntry
  .hidden lockgapFutexEntry
lockgapFutexEntry:
  lea -128(%rsp), %rsp
  .irp name, rcx, rdx, rsi, rdi, r8, r9, r10, rbp
    push %\name
  .endr
  mov %rsp, %rbp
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
  .popsection
)");

} // namespace lockgap::explore
