// The steps on the words that stand for locks, waiters, finished threads and the clock.

#include "analyzer/engines/explore/process/machine.h"
#include "analyzer/engines/explore/process/spinning.h"

#include <algorithm>

namespace lockgap::explore {
namespace {

using Kind = Operation::Kind;
using Purpose = Thread::Purpose;
using State = Thread::State;

} // namespace

Operation Machine::syncOn(Sync sync, Address word, std::uint64_t argument, Address code) {
  return {.kind = Kind::Sync,
          .sync = sync,
          .size = static_cast<std::uint8_t>(sizeOfWord(sync)),
          .address = word,
          .argument = argument,
          .code = code};
}

/// The clock is memory like any other: its uses are steps once it is found to be shared.
Machine::GoesOn Machine::atClock(ThreadId id, ClockStep step, Address code) {
  Thread& thread = threads_[id];
  const bool ticks = step.sync == Sync::Tick;
  const Operation operation =
      syncOn(step.sync, layout::clockWord,
             std::max(step.nanoseconds, ticks ? thread.nanoseconds : 0), code);
  if (loops_.isWatched(id))
    loops_.noteTime(
        id, wordAfter(step.sync, thread.nanoseconds, operation.argument) - thread.nanoseconds,
        ticks);
  thread.clockReads += ticks ? 1 : 0;
  thread.purpose = Purpose::Clock;
  thread.operation = operation;
  // A loop's repeated rounds are no steps, so the time that they take reaches the clock later.
  std::uint64_t now = thread.nanoseconds;
  if (!loops_.isRepeating(id)) {
    if (!tracking.isAlone && tracking.isShared(layout::clockWord, operation.size))
      return false;
    tracking.notePrivate({.size = operation.size, .writes = ticks, .origin = IsExplored},
                         layout::clockWord);
    now = read(layout::clockWord, operation.size).word();
    write(layout::clockWord, operation.size,
          Data::of(wordAfter(step.sync, now, operation.argument)));
  }
  completeSync(id, now);
  if (!isExploring_)
    tracking.changeCount = 0;
  thread.operation = {};
  return true;
}

Machine::GoesOn Machine::atUnlockByStore(ThreadId id, Address word, Address code) {
  Thread& thread = threads_[id];
  Operation operation = syncOn(Sync::Unlock, word, 0, code);
  if (!tracking.isAlone) {
    // Under PSO too, it must not overtake what the lock guards.
    thread.storeFences += options_.model == Model::Pso ? 1 : 0;
    operation.kind = Kind::Store;
    operation.unlocks = true;
    operation.storeFences = thread.storeFences;
  }
  return atSync(id, Purpose::Request, operation);
}

Machine::GoesOn Machine::atSpuriousWakeUp(ThreadId id, Address code) {
  Thread& thread = threads_[id];
  if (thread.spuriousWakeUps != 0 && wokeForNothing(history_, thread, id, cpu))
    return stop(thread, State::SetAside, code);
  if (!isExploring_ || thread.spuriousWakeUps >= options_.spuriousWakeUps)
    return answer(0);
  thread.purpose = Purpose::SpuriousWakeUp;
  thread.operation = {.kind = Kind::Choice, .argument = 1, .code = code};
  return false;
}

Machine::GoesOn Machine::atSync(ThreadId id, Purpose purpose, const Operation& operation) {
  Thread& thread = threads_[id];
  thread.purpose = purpose;
  thread.operation = operation;
  if (!tracking.isAlone)
    return false;

  // No other thread can race with this step, so it is done at once, unless it would block.
  const std::uint64_t word = read(operation.address, operation.size).word();
  if (canPass(operation.sync, word, operation.argument)) {
    write(operation.address, operation.size,
          Data::of(wordAfter(operation.sync, word, operation.argument)));
    completeSync(id, word);
  } else if (operation.hasTimeout) {
    cpu.registers[Rax] = timedOut;
  } else {
    return false;
  }
  if (!isExploring_)
    tracking.changeCount = 0;
  thread.operation = {};
  return thread.state == State::Running;
}

void Machine::acquire(Thread& thread, Address word) {
  const SyncClock& released = released_[word];
  for (ThreadId other = 0; other < threadCount(); ++other)
    thread.clock[other] = std::max(thread.clock[other], released[other]);
}

void Machine::release(ThreadId id, Address word) {
  if (unjoined_ == 1)
    return;
  Thread& thread = threads_[id];
  SyncClock& released = released_[word];
  tracking.keep(released.data(), threadCount() * sizeof(released[0]));
  for (ThreadId other = 0; other < threadCount(); ++other)
    released[other] = std::max(released[other], thread.clock[other]);
  ++thread.clock[id];
}

void Machine::completeSync(ThreadId id, std::uint64_t word) {
  Thread& thread = threads_[id];
  const Operation& operation = thread.operation;
  if (thread.purpose == Purpose::Clock) {
    // A sleeper learns nothing of the time, so that sleeps come to the same in any order.
    thread.nanoseconds =
        wordAfter(operation.sync, operation.sync == Sync::Tick ? word : thread.nanoseconds,
                  operation.argument);
    answer(answerWithTime(SystemCall(cpu), thread.nanoseconds));
    return;
  }
  const bool changes = operation.wouldWrite(word);
  if (changes && operation.sync <= Sync::Unlock)
    thread.locksHeld += operation.sync == Sync::Unlock ? -1 : 1;
  const bool isTry = operation.sync == Sync::TryLock || operation.sync == Sync::TryReadLock ||
                     operation.sync == Sync::TryTake;
  if (changes || !isTry)
    acquire(thread, operation.address);
  if (changes)
    release(id, operation.address);

  cpu.registers[Rax] = word;
  if (thread.purpose == Purpose::Finish) {
    thread.state = State::Finished;
  } else if (threadJoinedBy(operation) && word != 0) {
    tracking.keep(&unjoined_, sizeof(unjoined_));
    --unjoined_;
  }
}

Address Machine::wordsFor(Address address) {
  constexpr Address size = 16;
  const Address words =
      words_.try_emplace(address, layout::wordsForWaiters + words_.size() * size).first->second;
  if (words >= layout::words + layout::wordsSize)
    throw Unsupported{"the program waits on more than a million addresses", site().code,
                      "Explore a smaller test."};
  return words;
}

Address Machine::ownerOfWord(Address word) const {
  const auto owner = std::ranges::find_if(
      words_, [&](const auto& entry) { return word - entry.second < 2 * sizeof(std::uint64_t); });
  return owner == words_.end() ? word : owner->first & ~sharedFutexBit;
}

std::optional<ThreadId> Machine::threadJoinedBy(const Operation& operation) {
  if (operation.kind != Kind::Sync || operation.address < layout::words ||
      operation.address >= layout::clockWord)
    return std::nullopt;
  return (operation.address - layout::words) / 8;
}

} // namespace lockgap::explore
