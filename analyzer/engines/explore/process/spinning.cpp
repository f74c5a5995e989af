#include "analyzer/engines/explore/process/spinning.h"

#include <algorithm>
#include <unordered_set>
#include <vector>

namespace lockgap::explore {
namespace {

using Kind = Operation::Kind;

/// In operations on shared memory.
constexpr unsigned longestLoop = 64;
constexpr size_t mostChanges = 4096;

/// A loop that calls a function pushes the same return address each time round, maybe to a part of
/// its stack that was once shared.
bool storesAgain(std::span<const Step> history, const Step& step) {
  const Address address = step.before.operation.address;
  std::uint32_t index = step.before.latestStep;
  for (unsigned count = 0; address - layout::stackOf(step.thread) < stackSize &&
                           index != Thread::noStep && count < longestLoop;
       ++count, index = history[index].before.latestStep) {
    const Operation& earlier = history[index].before.operation;
    if (earlier.code == step.before.operation.code && earlier.address == address)
      return history[index].written == step.written;
  }
  return false;
}

bool changesNothing(std::span<const Step> history, const Step& step) {
  const Operation& operation = step.before.operation;
  if (operation.kind == Kind::Store)
    return storesAgain(history, step);
  // Locks may be taken and released, as in a loop that polls under one.
  if (operation.kind == Kind::Sync)
    return operation.sync <= Sync::Unlock ||
           (!operation.hasTimeout &&
            wordAfter(operation.sync, step.read.word(), operation.argument) == step.read.word());
  return step.before.purpose != Thread::Purpose::Spawn && step.read == step.written;
}

bool isInFinalLoop(std::span<const Thread> threads, const Step& step, std::uint32_t index) {
  const Thread& thread = threads[step.thread];
  return thread.state == Thread::State::Spinning && index >= thread.loopStart;
}

} // namespace

bool isMemoryAsBefore(std::span<const std::pair<size_t, size_t>> ranges) {
  std::unordered_set<const std::uint64_t*> seen;
  for (const auto& [first, end] : ranges) {
    if (end - first > mostChanges)
      return false;
    for (const Tracking::Change& change : std::span(tracking.changes + first, end - first)) {
      const bool isPrograms = reinterpret_cast<Address>(change.word) < layout::end;
      if (isPrograms && seen.insert(change.word).second && *change.word != change.old)
        return false;
    }
  }
  return true;
}

bool isSameState(const Cpu& a, const Cpu& b) {
  // The `fxsave` area starts with the x87's status and last instruction, which are not compared.
  constexpr size_t firstRegister = 32;
  constexpr size_t endOfRegisters = 416;
  return a.resumeAt == b.resumeAt && a.registers == b.registers && a.flags == b.flags &&
         a.target == b.target && a.borrowed == b.borrowed && a.carried == b.carried &&
         std::equal(a.vectors.begin() + firstRegister, a.vectors.begin() + endOfRegisters,
                    b.vectors.begin() + firstRegister);
}

std::uint32_t startOfIdleLoop(std::span<const Step> history, const Thread& thread) {
  std::uint32_t index = thread.latestStep;
  for (unsigned count = 0; index != Thread::noStep && count < longestLoop; ++count) {
    const Step& step = history[index];
    // A thread is never parked while it holds a lock that its loop would release.
    if (step.before.state != Thread::State::Running || step.before.locksHeld < thread.locksHeld ||
        !changesNothing(history, step))
      break;
    if (isSameState(step.before.cpu, thread.cpu) && step.before.locksHeld == thread.locksHeld) {
      std::vector<std::pair<size_t, size_t>> ranges;
      for (std::uint32_t each = thread.latestStep; each != step.before.latestStep;
           each = history[each].before.latestStep)
        ranges.emplace(ranges.begin(), history[each].firstChange, history[each].endOfChanges);
      return isMemoryAsBefore(ranges) ? index : Thread::noStep;
    }
    index = step.before.latestStep;
  }
  return Thread::noStep;
}

bool wouldLeaveLoop(std::span<const Step> history, std::span<const Thread> threads,
                    ThreadId spinner) {
  for (std::uint32_t index = threads[spinner].loopStart; index < history.size(); ++index) {
    const Step& step = history[index];
    const Operation& operation = step.before.operation;
    if (step.thread != spinner || operation.kind == Kind::Fence || operation.kind == Kind::Store)
      continue;
    if (operation.kind != Kind::Sync) {
      const bool isOwnStack = operation.address - layout::stackOf(spinner) < stackSize;
      const auto storesThere = [&](const Step& other) {
        return other.thread == spinner && other.before.operation.kind == Kind::Store &&
               other.before.operation.address == operation.address;
      };
      if (std::memcmp(pointerTo(operation.address), step.read.bytes.data(), operation.size) != 0 &&
          !(isOwnStack &&
            std::ranges::any_of(history.subspan(threads[spinner].loopStart), storesThere)))
        return true;
      continue;
    }
    // What a lock guards may have changed if another thread has had it since.
    for (std::uint32_t later = index + 1; later < history.size(); ++later) {
      const Operation& other = history[later].before.operation;
      if (other.kind == Kind::Sync && other.address == operation.address &&
          !isInFinalLoop(threads, history[later], later))
        return true;
    }
  }
  return false;
}

} // namespace lockgap::explore
