#include "analyzer/engines/explore/process/spinning.h"

#include "analyzer/engines/explore/x86/data_flow.h"

#include <algorithm>

namespace lockgap::explore {
namespace {

using Kind = Operation::Kind;

/// In operations on shared memory.
constexpr unsigned longestLoop = 64;

bool storesAnything(const Step& step) {
  const Operation& operation = step.before.operation;
  if (operation.kind == Kind::Store)
    return !operation.unlocks;
  return operation.kind == Kind::Modify ||
         (operation.kind == Kind::Atomic && step.read != step.written);
}

/// Whether no round of a waiting loop could have it.
bool movesOn(const Step& step) {
  const Operation& operation = step.before.operation;
  if (step.before.state != Thread::State::Running ||
      step.before.purpose == Thread::Purpose::Spawn ||
      step.before.purpose == Thread::Purpose::Observation)
    return true;
  // Locks may be taken and released, as in a loop that polls under one.
  return operation.kind == Kind::Sync && operation.sync > Sync::Unlock &&
         (operation.hasTimeout || operation.wouldWrite(step.read.word()));
}

/// Whether it puts back what it first read, wherever it stores. `steps` has the latest first.
bool restoresMemory(const std::vector<const Step*>& steps) {
  return std::ranges::all_of(steps, [&](const Step* step) {
    const auto isThere = [&](const Step* other) {
      return coincide(other->before.operation, step->before.operation);
    };
    const Step* first = *std::find_if(steps.rbegin(), steps.rend(), isThere);
    if (!storesAnything(*step) || first->before.operation.kind == Kind::Store)
      return true;
    const Step* lastStore = *std::ranges::find_if(
        steps, [&](const Step* other) { return isThere(other) && storesAnything(*other); });
    return lastStore->written == first->read;
  });
}

bool isMemoryAsAt(std::uint32_t step, std::span<const Step> history, const Thread& thread,
                  ThreadId id, Address liveStack) {
  Difference difference;
  difference.reset(id, liveStack);
  difference.addSince(history, thread, step);
  return difference.isEmpty();
}

bool isInFinalLoop(std::span<const Thread> threads, const Step& step, std::uint32_t index) {
  const Thread& thread = threads[step.thread];
  return thread.state == Thread::State::Spinning && index >= thread.rounds.latest();
}

/// Whether the spinner's load at that step could find something else the next time round.
bool couldFindMore(std::span<const Step> history, std::span<const Thread> threads,
                   std::uint32_t load) {
  const Step& step = history[load];
  const Operation& operation = step.before.operation;
  bool differs =
      std::memcmp(pointerTo(operation.address), step.read.bytes.data(), operation.size) != 0;
  for (std::uint32_t index = 0; index < history.size(); ++index) {
    const Step& other = history[index];
    if (!isInFinalLoop(threads, other, index) || !storesAnything(other) ||
        !overlap(other.before.operation, operation))
      continue;
    if (other.thread == step.thread && index < load)
      return false;
    // Another spinner keeps storing there.
    differs |= other.thread != step.thread && other.written != step.read;
  }
  return differs;
}

} // namespace

bool isSameState(const Cpu& a, const Cpu& b) {
  // Where a jump went last depends on what had been translated by then.
  return a.resumeAt == b.resumeAt && (a.resumeAt != 0 || a.target == b.target) &&
         a.registers == b.registers && a.borrowed == b.borrowed && a.carried == b.carried &&
         differingRegisters(a, b) == 0;
}

IdleRounds findIdleRounds(std::span<const Step> history, const Thread& thread, ThreadId id,
                          unsigned storingRounds) {
  IdleRounds rounds;
  std::uint32_t end = thread.latestStep;
  for (std::uint32_t index = end, length = 0; index != Thread::noStep && length < longestLoop;
       index = history[index].before.latestStep, ++length) {
    const Thread& then = history[index].before;
    // A thread is never parked while it holds a lock that its loop would release.
    // Nor is one that watches the clock, though it may have read the same second again.
    if (then.locksHeld < thread.locksHeld || then.clockReads != thread.clockReads ||
        movesOn(history[index]))
      break;
    if (then.operation.code != thread.operation.code || then.locksHeld != thread.locksHeld ||
        !isSameState(then.cpu, thread.cpu))
      continue;
    const std::vector<const Step*> steps = stepsBack(history, end, index);
    if (!isMemoryAsAt(index, history, thread, id, thread.cpu.registers[Rsp] - redZone) ||
        !restoresMemory(steps))
      break;
    rounds.starts.at(rounds.count++) = index;
    rounds.store |=
        std::ranges::any_of(steps, [](const Step* step) { return storesAnything(*step); });
    if (!rounds.store || rounds.count == storingRounds)
      return rounds;
    end = then.latestStep;
    length = 0;
  }
  return {};
}

bool wokeForNothing(std::span<const Step> history, const Thread& thread, ThreadId id,
                    const Cpu& now) {
  constexpr RegisterSet keptByCalls =
      bitOf(Rbx) | bitOf(Rsp) | bitOf(Rbp) | bitOf(R12) | bitOf(R13) | bitOf(R14) | bitOf(R15);
  for (std::uint32_t index = thread.latestStep, length = 0;
       index != Thread::noStep && length < longestLoop;
       index = history[index].before.latestStep, ++length) {
    const Step& step = history[index];
    if (step.before.purpose == Thread::Purpose::SpuriousWakeUp)
      return step.read.word() != 0 &&
             (differingRegisters(step.before.cpu, now) & keptByCalls) == 0 &&
             isMemoryAsAt(index, history, thread, id, now.registers[Rsp]);
    if (movesOn(step) || storesAnything(step))
      break;
  }
  return false;
}

bool wouldLeaveLoop(std::span<const Step> history, std::span<const Thread> threads,
                    ThreadId spinner) {
  for (std::uint32_t index = threads[spinner].rounds.latest(); index < history.size(); ++index) {
    const Operation& operation = history[index].before.operation;
    if (history[index].thread != spinner || operation.kind >= Kind::Fence ||
        operation.kind == Kind::Store || history[index].before.purpose == Thread::Purpose::Clock)
      continue;
    if (operation.kind != Kind::Sync) {
      if (couldFindMore(history, threads, index))
        return true;
      continue;
    }
    // What a lock guards may have changed if another thread has had it since.
    for (std::uint32_t later = index + 1; later < history.size(); ++later) {
      const Operation& other = history[later].before.operation;
      const bool writes = other.unlocks || (other.kind == Kind::Sync &&
                                            other.wouldWrite(history[later].read.word()));
      if (writes && other.address == operation.address && history[later].thread != spinner &&
          !isInFinalLoop(threads, history[later], later))
        return true;
    }
    // A store that frees it may have been made long before it landed.
    if (!operation.wouldWrite(history[index].read.word()) && operation.sync == Sync::TryLock &&
        *pointerTo<std::uint32_t>(operation.address) == 0)
      return true;
  }
  return false;
}

} // namespace lockgap::explore
