// The system calls and the requests by which threads start, end and wait for each other.

#include "analyzer/engines/explore/process/machine.h"
#include "analyzer/engines/explore/process/spinning.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>

namespace lockgap::explore {
namespace {

using Kind = Operation::Kind;
using Purpose = Thread::Purpose;
using State = Thread::State;

constexpr const char* leaveItOut =
    "Leave it out of the test. docs/explore.md says what a program may do.";

bool answer(std::int64_t result) {
  cpu.registers[Rax] = result;
  return true;
}

Unsupported unsupportedCall(const SystemCall& call, Address code, bool isExploring) {
  return {fmt::format("the system call {} is not supported{}", nameOfSystemCall(call.number),
                      isExploring ? " once there are threads" : ""),
          code, leaveItOut};
}

} // namespace

Operation Machine::syncOn(Sync sync, Address word, std::uint64_t argument, Address code) {
  return {.kind = Kind::Sync,
          .sync = sync,
          .size = static_cast<std::uint8_t>(sizeOfWord(sync)),
          .address = word,
          .argument = argument,
          .code = code};
}

Machine::GoesOn Machine::atSystemCall(ThreadId id) {
  Thread& thread = threads_[id];
  const SystemCall call(cpu);
  const Address code = site().code;
  cpu.registers[Rcx] = cpu.target;
  if (call.number >= firstRequest)
    return atRequest(call, id);
  // The kernel reads what the thread has stored. The call is made again once that has landed.
  if (call.number != SYS_sched_yield && !atFence(thread, code)) {
    cpu.target = code;
    return false;
  }

  if (sleepsForBadTime(call))
    return answer(-EINVAL);
  if (const std::optional<ClockStep> step = clockStepOf(call))
    return atClock(id, *step, code);
  switch (call.number) {
  case SYS_membarrier:
    return atMembarrier(call, thread);
  case SYS_futex:
    return atFutex(call);
  case SYS_clone:
    clone(call, id);
    return true;
  case SYS_exit:
    return atThreadExit(id);
  case SYS_exit_group:
    thread.exitStatus = static_cast<std::uint8_t>(call.arguments[0]);
    return stop(thread, State::Exiting, code);
  case SYS_pause:
    thread.rounds = {};
    return stop(thread, State::Spinning, code);
  case SYS_kill:
  case SYS_tgkill:
    return atSignal(call, thread);
  default:
    break;
  }
  const std::optional<std::int64_t> result = kernel_.call(call, id, thread);
  if (!result)
    throw unsupportedCall(call, code, isExploring_);
  return answer(*result);
}

Machine::GoesOn Machine::atThreadExit(ThreadId id) {
  Thread& thread = threads_[id];
  if (thread.cleansUpAtExit || thread.ownsIdWord) {
    // As a call that never returns. It ends with this system call again.
    cpu.registers[Rdi] = thread.ownsIdWord ? std::exchange(thread.idWord, 0) : 0;
    cpu.registers[Rsp] = ((cpu.registers[Rsp] - redZone) & ~Address{15}) - 8;
    cpu.target = exitEntry_;
    thread.cleansUpAtExit = thread.ownsIdWord = false;
    return true;
  }
  if (thread.idWord != 0)
    write(thread.idWord, sizeof(pid_t), {});
  return atSync(id, Purpose::Finish, syncOn(Sync::Add, layout::finishedWord(id), 1, 0));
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

Machine::GoesOn Machine::atMembarrier(const SystemCall& call, Thread& thread) {
  constexpr int needRegistering =
      MEMBARRIER_CMD_PRIVATE_EXPEDITED | MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE;
  // The command to register for one has the next bit.
  constexpr int registrations = (needRegistering | MEMBARRIER_CMD_GLOBAL_EXPEDITED) << 1U;
  constexpr int known = MEMBARRIER_CMD_GLOBAL | registrations | registrations >> 1U;
  const int command = call.asInt(0);
  if (command == MEMBARRIER_CMD_QUERY)
    return answer(known);
  if (!std::has_single_bit<unsigned>(command) || (command & known) == 0 || call.asInt(1) != 0)
    return answer(-EINVAL);
  if ((command & registrations) != 0) {
    tracking.keep(&membarriers_, sizeof(membarriers_));
    membarriers_ |= command >> 1U;
    return answer(0);
  }
  if ((command & needRegistering & ~membarriers_) != 0)
    return answer(-EPERM);
  if (tracking.isAlone)
    return answer(0);
  thread.purpose = Purpose::Request;
  thread.operation = {.kind = Kind::Membarrier, .code = site().code};
  return false;
}

Machine::GoesOn Machine::atSignal(const SystemCall& call, Thread& thread) {
  const int signal = call.asInt(call.number == SYS_kill ? 1 : 2);
  if (call.asInt(0) != processId || (signal != SIGABRT && signal != SIGSEGV && signal != SIGKILL))
    throw unsupportedCall(call, site().code, false);
  return stop(thread, State::Crashed, site().code,
              fmt::format("SIG{} was raised", sigabbrev_np(signal)));
}

Machine::GoesOn Machine::atFutex(const SystemCall& call) {
  const int kind = call.asInt(1) & FUTEX_CMD_MASK;
  const bool wakes = kind == FUTEX_WAKE || kind == FUTEX_WAKE_BITSET;
  if (wakes && tracking.isAlone)
    return answer(0);
  // glibc asks this to see that there are priority-inheriting mutexes. The locking is not its own.
  if (kind == FUTEX_UNLOCK_PI && (site().origin & IsRuntime) != 0)
    return answer(-EPERM);
  if (futexEntry_ == 0 || (!wakes && kind != FUTEX_WAIT && kind != FUTEX_WAIT_BITSET))
    throw Unsupported{fmt::format("the futex operation {} is not supported", kind), site().code,
                      leaveItOut};
  cpu.target = futexEntry_;
  return true;
}

void Machine::beginExploring() {
  isExploring_ = true;
  kernel_.beginExploring();
  translator_.checkAccesses();
  auto* range = tracking.runtimeModules.begin();
  for (const Module& module : space_.modules()) {
    if ((originOf(module.start) & IsRuntime) != 0 && range != tracking.runtimeModules.end())
      *range++ = {module.start, module.end};
  }
}

ThreadId Machine::idOf(Lineage lineage) {
  const auto id = static_cast<ThreadId>(std::ranges::find(lineages_, lineage) - lineages_.begin());
  if (id == lineages_.size() && id < maxThreads)
    lineages_.push_back(lineage);
  return id;
}

void Machine::clone(const SystemCall& call, ThreadId id) {
  const auto& [flags, stack, parentsWord, idWord, fs, unused] = call.arguments;
  Thread& parent = threads_[id];
  Thread& child = threads_[parent.child];
  if ((flags & CLONE_THREAD) == 0 || stack - layout::stackOf(parent.child) >= stackSize ||
      child.state != State::Unborn)
    throw unsupportedCall(call, site().code, false);
  write(parentsWord, sizeof(pid_t), Data::of(processId + parent.child));
  child = {.state = State::Running,
           .idWord = idWord,
           .nanoseconds = parent.nanoseconds,
           .clock = parent.clock,
           .cpu = cpu};
  child.cpu.registers[Rax] = 0;
  child.cpu.registers[Rsp] = stack;
  child.cpu.fs = fs;
  child.clock[parent.child] = 1;
  ++parent.clock[id];
  tracking.keep(&unjoined_, sizeof(unjoined_));
  ++unjoined_;
  tracking.isAlone = false;
  started_ = parent.child;
  answer(processId + parent.child);
}

Machine::GoesOn Machine::atRequest(const SystemCall& call, ThreadId id) {
  Thread& thread = threads_[id];
  const auto& [a, b, c, d, e, unused] = call.arguments;
  switch (static_cast<Request>(call.number - firstRequest)) {
  case Request::Sync: {
    if (!AddressSpace::isAccessible(b, sizeof(std::uint64_t)))
      return stop(thread, State::Crashed, d, fmt::format("SIGSEGV: a pthread call on {:#x}", b));
    Operation operation = syncOn(static_cast<Sync>(a), b, c, d);
    operation.hasTimeout = e != 0;
    return atSync(id, Purpose::Request, operation);
  }
  case Request::Spawn:
    thread.child = idOf({id, ++thread.children});
    if (thread.child == maxThreads)
      throw Unsupported{fmt::format("the program makes more than {} threads", maxThreads - 1), a,
                        "Explore a smaller test."};
    if (!isExploring_)
      beginExploring();
    thread.purpose = Purpose::Spawn;
    thread.operation = {.kind = Kind::Fence, .argument = thread.child, .code = a};
    return !answer(thread.child);
  case Request::Stack:
    return answer(static_cast<std::int64_t>(layout::stackOf(a)));
  case Request::FinishedWord: {
    // A pthread_t lies in its thread's stack region. Only the main thread's lies outside them all.
    const Address owner = (a - layout::stacks) / layout::stackRegion;
    const auto joined = static_cast<ThreadId>(owner < maxThreads ? owner : 0);
    const bool exists = a != 0 && threads_[joined].state != State::Unborn;
    return answer(exists ? static_cast<std::int64_t>(layout::finishedWord(joined)) : 0);
  }
  case Request::UnlockByStore:
    return atUnlockByStore(id, a, b);
  case Request::Choose:
    thread.purpose = Purpose::Request;
    thread.operation = {.kind = Kind::Choice, .code = a};
    return false;
  case Request::WakeSpuriously:
    return atSpuriousWakeUp(id, a);
  case Request::WordsFor:
    return answer(static_cast<std::int64_t>(wordsFor(a)));
  case Request::Opaque:
    translator_.markOpaque(a);
    if (b != 0)
      streamFunctions_.insert(a);
    return true;
  case Request::StandardStream:
    standardStreams_.insert(a);
    return true;
  case Request::Entries:
    futexEntry_ = a;
    exitEntry_ = b;
    return true;
  case Request::CleanUpAtExit:
    thread.cleansUpAtExit = true;
    return true;
  case Request::KnownTime:
    return answer(static_cast<std::int64_t>(thread.nanoseconds));
  case Request::SleepUntil:
    return atClock(id, {Sync::Tick, a}, b);
  case Request::IsShared:
    return answer(tracking.isShared(a, 1) ? 1 : 0);
  case Request::Share:
    if (isExploring_ && !tracking.isShared(a, 1))
      tracking.suspect(a);
    return true;
  case Request::Refuse:
    throw Unsupported{pointerTo<char>(a) + std::string(" is not supported"), b, leaveItOut};
  case Request::Fail:
    return stop(thread, a != 0 ? State::FailedAssertion : State::Crashed, c, pointerTo<char>(b));
  }
  throw unsupportedCall(call, site().code, false);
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
