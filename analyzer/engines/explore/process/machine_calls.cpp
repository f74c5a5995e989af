// The system calls and the requests by which threads start, end and wait for each other.

#include "analyzer/engines/explore/process/machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>

namespace lockgap::explore {
namespace {

using Kind = Operation::Kind;
using Purpose = Thread::Purpose;
using State = Thread::State;

/// It becomes 1 when the thread has finished. The words for waiters come after these.
constexpr Address finishedWord(ThreadId thread) {
  return layout::words + Address{thread} * 8;
}
constexpr Address wordsForWaiters = finishedWord(maxThreads + 1);

Operation syncOn(Sync sync, Address word, std::uint64_t argument, Address code) {
  return {.kind = Kind::Sync,
          .sync = sync,
          .size = static_cast<std::uint8_t>(sizeOfWord(sync)),
          .address = word,
          .argument = argument,
          .code = code};
}

bool answer(std::int64_t result) {
  cpu.registers[Rax] = result;
  return true;
}

Unsupported unsupportedCall(const SystemCall& call, Address code, bool isExploring) {
  return {fmt::format("the system call {} is not supported{}", nameOfSystemCall(call.number),
                      isExploring ? " once there are threads" : ""),
          code, "Leave it out of the test. docs/explore.md says what a program may do."};
}

} // namespace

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

  switch (call.number) {
  case SYS_futex:
    return atFutex(call);
  case SYS_clone:
    clone(call, id);
    return true;
  case SYS_exit:
    if (thread.idWord != 0)
      write(thread.idWord, sizeof(pid_t), {});
    return atSync(id, Purpose::Finish, syncOn(Sync::Add, finishedWord(id), 1, 0));
  case SYS_exit_group:
    thread.exitStatus = static_cast<std::uint8_t>(call.arguments[0]);
    return stop(thread, State::Exiting, code);
  case SYS_pause:
    thread.loopStart = Thread::noStep;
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
  if (futexEntry_ == 0 || (!wakes && kind != FUTEX_WAIT && kind != FUTEX_WAIT_BITSET))
    throw unsupportedCall(call, site().code, false);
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
  child = {.cpu = cpu,
           .state = State::Running,
           .clock = parent.clock,
           .idWord = idWord,
           .nanoseconds = parent.nanoseconds};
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
  case Request::Join: {
    // A pthread_t lies in its thread's stack region. Only the main thread's lies outside them all.
    const Address owner = (a - layout::stacks) / layout::stackRegion;
    const auto joined = static_cast<ThreadId>(owner < maxThreads ? owner : 0);
    if (a == 0 || threads_[joined].state == State::Unborn)
      return answer(ESRCH);
    return atSync(id, Purpose::Join, syncOn(Sync::AwaitAtLeast, finishedWord(joined), 1, b));
  }
  case Request::WordsFor:
    return answer(static_cast<std::int64_t>(wordsFor(a)));
  case Request::Opaque:
    translator_.markOpaque(a);
    return true;
  case Request::Futex:
    futexEntry_ = a;
    return true;
  case Request::SleepUntil:
    thread.nanoseconds = std::max(thread.nanoseconds, a);
    return answer(static_cast<std::int64_t>(thread.nanoseconds));
  case Request::Fail:
    return stop(thread, a != 0 ? State::FailedAssertion : State::Crashed, c, pointerTo<char>(b));
  }
  throw unsupportedCall(call, site().code, false);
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

void Machine::completeSync(ThreadId id, std::uint64_t word) {
  Thread& thread = threads_[id];
  const Operation& operation = thread.operation;
  const bool changes = wordAfter(operation.sync, word, operation.argument) != word;
  if (changes && operation.sync <= Sync::Unlock)
    thread.locksHeld += operation.sync == Sync::Unlock ? -1 : 1;

  SyncClock& released = released_[operation.address];
  for (ThreadId other = 0; other < threadCount(); ++other)
    thread.clock[other] = std::max(thread.clock[other], released[other]);
  if (changes && unjoined_ > 1) {
    tracking.keep(released.data(), threadCount() * sizeof(released[0]));
    std::copy_n(thread.clock.begin(), threadCount(), released.begin());
    ++thread.clock[id];
  }

  cpu.registers[Rax] = thread.purpose == Purpose::Request ? word : 0;
  if (thread.purpose == Purpose::Finish) {
    thread.state = State::Finished;
  } else if (thread.purpose == Purpose::Join) {
    tracking.keep(&unjoined_, sizeof(unjoined_));
    --unjoined_;
  }
}

Address Machine::wordsFor(Address address) {
  constexpr Address size = 16;
  const Address words =
      words_.try_emplace(address, wordsForWaiters + words_.size() * size).first->second;
  if (words >= layout::words + layout::wordsSize)
    throw Unsupported{"the program waits on more than a million addresses", site().code,
                      "Explore a smaller test."};
  return words;
}

Address Machine::ownerOfWord(Address word) const {
  const auto owner = std::ranges::find_if(
      words_, [&](const auto& entry) { return word - entry.second < 2 * sizeof(std::uint64_t); });
  return owner == words_.end() ? word : owner->first;
}

std::optional<ThreadId> Machine::threadJoinedBy(const Operation& operation) {
  if (operation.kind != Kind::Sync || operation.address < layout::words ||
      operation.address >= wordsForWaiters)
    return std::nullopt;
  return (operation.address - layout::words) / 8;
}

} // namespace lockgap::explore
