// What the machine does with threads that go round in loops.

#include "analyzer/engines/explore/process/machine.h"
#include "analyzer/engines/explore/process/spinning.h"

namespace lockgap::explore {
namespace {

/// At each refuelling, so many jumps back are watched for a loop that changes nothing.
constexpr unsigned jumpsProbed = 64;
constexpr unsigned fewRefuellings = 4;
constexpr unsigned mostRefuellings = 4096;

} // namespace

void Machine::refuel() {
  gate.fuel = fullTank;
  refuellings_ = 0;
  probe_.left = 0;
}

void Machine::checkForLoop(ThreadId id) {
  Thread& thread = threads_[id];
  if (!watchesLoops_ || thread.state != Thread::State::Running ||
      thread.operation.kind == Operation::Kind::Store ||
      thread.purpose == Thread::Purpose::LongWait)
    return;
  thread.rounds = findIdleRounds(history_, thread, id, storingRounds_);
  if (thread.rounds.count != 0) {
    stop(thread, Thread::State::Spinning, thread.operation.code);
  } else if (loops_.begin(id, thread) && thread.purpose == Thread::Purpose::Access) {
    gate.cpu = translator_.rewound(thread.cpu);
    run(id);
  }
}

/// For a thread that is watched, and has come to an operation.
Machine::GoesOn Machine::atPoll(ThreadId id) {
  Thread& thread = threads_[id];
  const Address code = thread.operation.code;
  const CountedLoops::Next next = loops_.meet(id, thread, gate.cpu);
  if (next == CountedLoops::Next::Step)
    return false;
  if (next == CountedLoops::Next::Retrace) {
    gate.cpu = translator_.rewound(gate.cpu);
    thread.operation = {};
    return true;
  }
  if (next == CountedLoops::Next::Repeat) {
    repeated_ = loops_.repeated();
    if (thread.purpose == Thread::Purpose::Access)
      gate.cpu.address = reinterpret_cast<Address>(repeated_.bytes.data());
    else
      gate.cpu.registers[Rax] = repeated_.word();
    thread.operation = {};
    refuel();
    return true;
  }
  thread.rounds = {.starts = {loops_.roundOf(id)}, .count = 1};
  if (next == CountedLoops::Next::Spin)
    return stop(thread, Thread::State::Spinning, code);
  if (next == CountedLoops::Next::Cut)
    return stop(thread, Thread::State::Cut, code,
                "a loop went round two million times with no thread left to end it");
  // It makes that access or request anew if it times out.
  gate.cpu = translator_.rewound(gate.cpu);
  gate.cpu.target = site().code;
  thread.purpose = Thread::Purpose::LongWait;
  thread.operation = syncOn(Sync::Take, layout::zeroWord, 0, code);
  thread.operation.hasTimeout = true;
  return false;
}

/// Finds the loops that touch no shared memory, or none that is known to be shared yet.
Machine::GoesOn Machine::atFuelEnd(ThreadId id) {
  Thread& thread = threads_[id];
  const Address code = gate.cpu.target;
  if (probe_.left != 0) {
    if (isSameState(probe_.cpu, gate.cpu) && probe_.clockReads == thread.clockReads) {
      Difference difference;
      difference.reset(id, gate.cpu.registers[Rsp] - redZone);
      difference.add(probe_.firstChange, tracking.changeCount);
      thread.rounds = {};
      if (difference.isEmpty())
        return stop(thread, Thread::State::Spinning, code);
    }
    gate.fuel = --probe_.left == 0 ? fullTank : 1;
    return true;
  }
  if (std::chrono::steady_clock::now() > options_.deadline)
    return stop(thread, Thread::State::Cut, code, "the time limit was reached in a loop");
  if (isExploring_ && ++refuellings_ > mostRefuellings)
    return stop(thread, Thread::State::Cut, code,
                "a thread went round a loop 67 million times on its own");
  if (!isPatient_ && !tracking.isAlone && refuellings_ > fewRefuellings) {
    ++setAside_;
    return stop(thread, Thread::State::SetAside, code);
  }
  // Before the first thread no changes are kept, so there is nothing to compare.
  probe_ = {isExploring_ ? jumpsProbed : 0, gate.cpu, tracking.changeCount, thread.clockReads};
  gate.fuel = isExploring_ ? 1 : fullTank;
  return true;
}

} // namespace lockgap::explore
