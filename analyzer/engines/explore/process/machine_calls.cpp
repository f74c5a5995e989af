// The system calls and the requests by which threads start, end and wait for each other.

#include "analyzer/engines/explore/process/difference.h"
#include "analyzer/engines/explore/process/machine.h"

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

Unsupported unsupportedCall(const SystemCall& call, Address code, bool isExploring) {
  return {fmt::format("the system call {} is not supported{}", nameOfSystemCall(call.number),
                      isExploring ? " once there are threads" : ""),
          code, leaveItOut};
}

} // namespace

Machine::GoesOn Machine::answer(std::int64_t result) {
  cpu.registers[Rax] = result;
  return true;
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

} // namespace lockgap::explore
