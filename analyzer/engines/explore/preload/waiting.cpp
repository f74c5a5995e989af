#include "analyzer/engines/explore/preload/waiting.h"

namespace lockgap::explore {
namespace {

thread_local bool hasTimedOutEarly;

} // namespace

std::int64_t nanosecondsOf(const timespec& time) {
  constexpr std::int64_t longest = 4'000'000'000;
  return std::clamp<std::int64_t>(time.tv_sec, 0, longest) * second + time.tv_nsec;
}

const std::uint64_t* wordsFor(const void* address) {
  return std::bit_cast<const std::uint64_t*>(request(Request::WordsFor, addressOf(address)));
}

std::uint64_t Waiter::step(Sync sync, const volatile void* word, std::uint64_t argument) const {
  return request(Request::Sync, static_cast<std::uint64_t>(sync), addressOf(word), argument,
                 caller_);
}

/// A short timeout can fire whatever the other threads are doing. Once is enough to see what comes
/// of that, and keeps a loop around it finite.
bool Waiter::mayTimeOutEarly() const {
  return deadline_ != nullptr && !hasTimedOutEarly &&
         static_cast<std::uint64_t>(nanosecondsOf(*deadline_)) <
             request(Request::KnownTime) + longTimeout;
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
    request(Request::SleepUntil, nanosecondsOf(*deadline_), caller_);
  return was;
}

/// A step waits for one word. To wait for a cancellation too, the thread polls both.
std::uint64_t Waiter::awaitOrCancel(Sync sync, Sync attempt, const volatile void* word,
                                    std::uint64_t argument) const {
  if (!isToBeCancelled() && (deadline_ != nullptr || !mayBeCancelled())) {
    const std::uint64_t was = await(sync, attempt, word, argument);
    return was == timedOut && isToBeCancelled() ? cancelled : was;
  }
  const Sync look = sizeOfWord(sync) == sizeOfWord(Sync::Peek) ? Sync::Peek : Sync::Read;
  while (true) {
    const bool cancels = isToBeCancelled();
    if (!cancels && !canPass(sync, step(look, word), argument))
      continue;
    if (const std::uint64_t was = step(attempt, word, argument); canPass(sync, was, argument))
      return was;
    if (cancels)
      return cancelled;
  }
}

void Waiter::enqueue(const void* address) const {
  step(Sync::Enqueue, wordsFor(address), ownBit());
}

unsigned Waiter::wake(const void* address, unsigned most) const {
  const std::uint64_t* waiters = wordsFor(address);
  if (most >= everyone)
    return countOf(step(Sync::WakeAll, waiters));
  for (unsigned woken = 0; woken < most; ++woken) {
    const unsigned were = countOf(step(Sync::WakeOne, waiters));
    if (were <= 1)
      return woken + were;
    step(Sync::AwaitClaim, waiters);
  }
  return most;
}

} // namespace lockgap::explore
