#include "analyzer/engines/explore/process/machine.h"

#include "analyzer/base/support/resources.h"
#include "analyzer/engines/explore/process/loader.h"
#include "analyzer/engines/explore/process/spinning.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>

namespace lockgap::explore {
namespace {

using Kind = Operation::Kind;
using Purpose = Thread::Purpose;
using State = Thread::State;

/// Room for what one system call or one instruction may add after the limit was last checked.
constexpr size_t spareChanges = size_t{1} << 26U;

/// A processor with SSE2 and nothing newer keeps glibc on its simplest code.
void answerCpuid(Cpu& cpu) {
  constexpr std::uint32_t baselineFeatures = 0x0788'a911;
  std::array<std::uint32_t, 4> answer{};
  const auto leaf = static_cast<std::uint32_t>(cpu.registers[Rax]);
  if (leaf == 0)
    answer = {1, 0x6874'7541, 0x444d'4163, 0x6974'6e65}; // "AuthenticAMD"
  else if (leaf == 1)
    answer = {0x600, 0, 0, baselineFeatures};
  else if (leaf == 0x8000'0000)
    answer = {leaf, 0, 0, 0};
  cpu.registers[Rax] = answer[0];
  cpu.registers[Rbx] = answer[1];
  cpu.registers[Rcx] = answer[2];
  cpu.registers[Rdx] = answer[3];
}

Unsupported unsupportedInstruction(Address code, const char* nextStep) {
  return {"the instruction `" + disassemble(code) + "` is not supported", code, nextStep};
}

} // namespace

Machine::Machine(MachineOptions options)
    : options_(std::move(options)),
      changes_(0, (Tracking::maxChanges + spareChanges) * sizeof(Tracking::Change),
               PROT_READ | PROT_WRITE),
      cells_(0, layout::end / 8 * sizeof(Tracking::Cell), PROT_READ | PROT_WRITE),
      suspects_(0, Tracking::maxSuspects * sizeof(Address), PROT_READ | PROT_WRITE),
      preload_(open(resource(preloadName).c_str(), O_RDONLY | O_CLOEXEC)),
      kernel_(space_, std::filesystem::weakly_canonical(options_.program)),
      translator_([this](Address code) { return originOf(code); }) {
  tracking = {.changes = static_cast<Tracking::Change*>(changes_.start()),
              .cells = static_cast<Tracking::Cell*>(cells_.start()),
              .suspects = static_cast<Address*>(suspects_.start())};
  const LoadedProgram loaded = load(space_, options_.program, options_.arguments, preload_.get());
  threads_[0].cpu = loaded.cpu;
  threads_[0].nanoseconds = *pointerTo<std::uint64_t>(layout::clockWord) = startOfTime;
  startup_ = Startup(loaded.entry);
}

void Machine::start() {
  threads_[0].state = State::Running;
  threads_[0].clock[0] = 1;
  gate.cpu = threads_[0].cpu;
  run(0);
}

std::uint8_t Machine::originOf(Address code) const {
  const Module* module = space_.moduleAt(code);
  if (module == nullptr)
    return 0;
  const std::string name = module->path.filename();
  if (name.starts_with("libc.so") || name.starts_with("ld-linux") || name == preloadName)
    return IsCode | IsRuntime | IsOpaqueInside | IsExplored;
  const bool isExplored = options_.libraries.empty() || module == &space_.modules().front() ||
                          std::ranges::any_of(options_.libraries, [&](const std::string& wanted) {
                            return name.find(wanted) != std::string::npos;
                          });
  return IsCode | (isExplored ? IsExplored : 0) |
         (name.starts_with("libstdc++.so") ? IsOpaqueInside : 0);
}

void Machine::beginStep(ThreadId id, const Data& read) {
  Thread& thread = threads_[id];
  history_.emplace_back(id, tracking.changeCount, 0, read, read, thread);
  thread.latestStep = history_.size() - 1;
  if (thread.operation.kind >= Kind::Atomic)
    thread.mayHaveBufferedStores = false;
  gate.cpu = thread.cpu;
  started_.reset();
  if (loops_.isWatched(id))
    loops_.noteStep(id);
}

std::optional<ThreadId> Machine::perform(ThreadId id, Data& data) {
  Thread& thread = threads_[id];
  beginStep(id, data);
  const Operation operation = thread.operation;
  const Purpose purpose = thread.purpose;
  const Site* access = purpose <= Purpose::LockedPrivateAccess ? &site() : nullptr;
  const bool takesFromZero = purpose == Purpose::Access && access->isExchange && data.word() == 0;
  if (purpose == Purpose::Access) {
    standIn_ = data;
    gate.cpu.address = reinterpret_cast<Address>(standIn_.bytes.data());
    thread.mayHaveBufferedStores |= operation.kind == Kind::Store || operation.kind == Kind::Modify;
  } else if (operation.kind == Kind::Sync) {
    completeSync(id, data.word());
  } else if (operation.unlocks) {
    release(id, operation.address);
    --thread.locksHeld;
    thread.mayHaveBufferedStores = true;
  } else if (operation.kind > Kind::Fence) {
    gate.cpu.registers[Rax] = data.word();
    thread.spuriousWakeUps += purpose == Purpose::SpuriousWakeUp ? data.word() : 0;
  }

  run(id);
  if (purpose == Purpose::Access)
    data = standIn_;
  if (takesFromZero && data.word() == 1)
    spinlocks_.insert(operation.address);
  history_.back().written = data;
  return finishStep(id);
}

void Machine::timeOut(ThreadId id) {
  Thread& thread = threads_[id];
  const bool hasPolled = thread.purpose == Purpose::LongWait;
  const bool wouldLeave = hasPolled && wouldLeaveLoop(history_, threads(), id);
  beginStep(id, {});
  if (wouldLeave)
    stop(thread, State::Spinning, thread.operation.code);
  else if (!hasPolled)
    gate.cpu.registers[Rax] = timedOut;
  run(id);
  finishStep(id);
}

std::optional<ThreadId> Machine::finishStep(ThreadId id) {
  checkForLoop(id);
  history_.back().endOfChanges = tracking.changeCount;
  const std::optional<ThreadId> child = started_;
  if (child) {
    gate.cpu = threads_[*child].cpu;
    run(*child);
  }
  return child;
}

/// From the registers in the gate, up to the thread's next operation or its end.
void Machine::run(ThreadId id) {
  Thread& thread = threads_[id];
  tracking.thread = id;
  tracking.clock = &thread.clock;
  tracking.opaqueFrame = thread.opaqueFrame;
  tracking.isAlone = unjoined_ == 1;
  tracking.mayHaveBufferedStores = thread.mayHaveBufferedStores;
  tracking.sites = translator_.sites();
  if (thread.operation.kind == Kind::Fence && thread.purpose == Purpose::LockedPrivateAccess)
    tracking.notePrivate(site(), gate.cpu.address);
  const bool hasObserved = std::exchange(thread.operation, {}).kind == Kind::Load &&
                           thread.purpose == Purpose::Observation;
  refuel();

  for (GoesOn goesOn = thread.state == State::Running && (!hasObserved || atAccess(thread));
       goesOn;) {
    if (gate.cpu.resumeAt == 0 && !startup_.reachedMain())
      startup_.noteJump(gate.cpu, space_);
    const bool jumps = gate.cpu.resumeAt == 0;
    const bool isTraced = loops_.isTraced(id);
    if (jumps && !translator_.findTarget(isTraced)) {
      stop(thread, State::Crashed, 0,
           fmt::format("a jump to {:#x}, where there is no code", gate.cpu.target));
      break;
    }
    if (jumps && isTraced)
      loops_.trace(id, gate.cpu);
    tracking.sites = translator_.sites();
    goesOn = handle(enterTranslatedCode(), id) ||
             (thread.state == State::Running && loops_.isWatched(id) && atPoll(id));
  }
  gate.link = 0;
  thread.cpu = gate.cpu;
  thread.opaqueFrame = tracking.opaqueFrame;
}

Machine::GoesOn Machine::handle(Exit exit, ThreadId id) {
  Thread& thread = threads_[id];
  switch (exit) {
  case Exit::Jump:
    return true;
  case Exit::Access:
    return atAccess(thread);
  case Exit::OutOfFuel:
    return atFuelEnd(id);
  case Exit::Fault:
    return atFault(thread);
  case Exit::SystemCall:
    gate.cpu.resumeAt = 0;
    return atSystemCall(id);
  case Exit::Cpuid:
    answerCpuid(gate.cpu);
    return true;
  case Exit::Timestamp:
    if ((site().origin & IsRuntime) == 0)
      throw unsupportedInstruction(
          site().code,
          "It would make the program behave differently on each replay. Use clock_gettime().");
    gate.cpu.registers[Rax] = gate.cpu.registers[Rdx] = 0;
    return true;
  // Under TSO stores keep their order anyway.
  case Exit::StoreFence:
    thread.storeFences += options_.model == Model::Pso ? 1 : 0;
    return true;
  case Exit::Fence:
    return atFence(thread, site().code);
  case Exit::OpaqueFunction:
    return atOpaqueFunction(thread);
  case Exit::Unsupported:
    break;
  }
  throw unsupportedInstruction(
      site().code,
      "Build the program for plain x86-64, without -march=native or inline assembly of that kind.");
}

Machine::GoesOn Machine::atOpaqueFunction(Thread& thread) {
  if (streamFunctions_.contains(site().code) && !standardStreams_.contains(gate.cpu.registers[Rdi]))
    return true;
  tracking.opaqueFrame = std::max(tracking.opaqueFrame, gate.cpu.registers[Rsp]);
  return atFence(thread, *pointerTo<Address>(gate.cpu.registers[Rsp]) - 1);
}

Machine::GoesOn Machine::atFence(Thread& thread, Address code) {
  if (!thread.mayHaveBufferedStores)
    return true;
  thread.purpose = Purpose::Fence;
  thread.operation = {.kind = Kind::Fence, .code = code};
  return false;
}

Machine::GoesOn Machine::atAccess(Thread& thread) {
  const Site& access = site();
  const Address address = gate.cpu.address;
  if (address < layout::first || address >= layout::end - layout::pageSize)
    return stop(
        thread, State::Crashed, access.code,
        fmt::format("SIGSEGV: a {} {:#x}", access.writes ? "write to" : "read of", address));
  // The thread that reached the limit is the one to name.
  if (tracking.changeCount >= Tracking::maxChanges)
    return stop(thread, isOver() ? State::SetAside : State::Cut, access.code,
                "an execution wrote to memory more than 16 million times");
  if (access.bitRegister != 0 &&
      static_cast<std::uint32_t>(gate.cpu.registers[access.bitRegister - 1]) >= access.size * 8U)
    throw unsupportedInstruction(
        access.code, "Its bit lies beyond its operand. Address the word that has the bit.");

  if (const Address word = tracking.unobservedWord(access, address)) {
    tracking.noteObserved(word);
    thread.purpose = Purpose::Observation;
    thread.operation = {.kind = Kind::Load, .size = 8, .address = word, .code = access.code};
    return false;
  }
  if (tracking.hides(access) || !tracking.isShared(address, access.size)) {
    if (access.isLocked && !atFence(thread, access.code)) {
      thread.purpose = Purpose::LockedPrivateAccess;
      return false;
    }
    tracking.notePrivate(access, address);
    return true;
  }
  if (access.size > widestAccess)
    throw unsupportedInstruction(access.code,
                                 "It accesses more than 16 bytes of shared memory at once.");
  Kind kind = access.writes ? Kind::Store : Kind::Load;
  if (access.reads && access.writes)
    kind = access.isLocked ? Kind::Atomic : Kind::Modify;
  thread.purpose = Purpose::Access;
  thread.operation = {.kind = kind,
                      .size = static_cast<std::uint8_t>(access.size),
                      .storeFences = thread.storeFences,
                      .address = address,
                      .code = access.code};
  if (kind == Kind::Atomic && access.valueRegister != 0) {
    const unsigned unusedBits = 64 - 8 * std::min<unsigned>(access.size, 8);
    thread.operation.argument =
        gate.cpu.registers.at(access.valueRegister - 1) << unusedBits >> unusedBits;
    thread.operation.writes =
        access.compares ? Operation::Writes::IfEqual : Operation::Writes::IfUnequal;
  }
  return false;
}

Machine::GoesOn Machine::atFault(Thread& thread) {
  // Outside translated code, it was the check of an access that faulted.
  const Address original = translator_.originalOf(gate.faultingCode);
  std::string reason = fmt::format("SIG{}", sigabbrev_np(gate.signal));
  if (gate.signal == SIGSEGV || gate.signal == SIGBUS)
    reason += fmt::format(": an access to {:#x}",
                          original != 0 ? gate.faultingAddress : gate.cpu.address);
  return stop(thread, State::Crashed, original != 0 ? original : site().code, reason);
}

Machine::GoesOn Machine::stop(Thread& thread, State state, Address code,
                              const std::string& reason) {
  thread.state = state;
  thread.stoppedAt = code;
  thread.operation = {};
  thread.reason = std::ranges::find(reasons_, reason) - reasons_.begin();
  if (thread.reason == reasons_.size())
    reasons_.push_back(reason);
  return false;
}

bool Machine::isOver() const {
  return std::ranges::any_of(threads(), [](const Thread& thread) {
    return thread.hasFailed() || thread.state == State::Exiting || thread.state == State::Cut;
  });
}

Data Machine::read(Address address, unsigned size) const {
  Data data;
  std::memcpy(data.bytes.data(), pointerTo(address), size);
  return data;
}

void Machine::write(Address address, unsigned size, const Data& data) {
  tracking.keep(pointerTo(address), size);
  std::memcpy(pointerTo(address), data.bytes.data(), size);
}

void Machine::rollBack(Mark mark) {
  for (; history_.size() > mark.steps; history_.pop_back()) {
    const Step& step = history_.back();
    if (step.before.purpose == Purpose::Spawn)
      threads_[step.before.child] = {};
    threads_[step.thread] = step.before;
  }
  tracking.rollBackTo(mark.changes);
}

Moment Machine::momentAt(size_t step) const {
  return {translator_.rewound(history_[step].before.cpu), history_[step].firstChange};
}

Moment Machine::momentOf(ThreadId id) const {
  return {translator_.rewound(threads_[id].cpu), tracking.changeCount};
}

Moment Machine::momentNow() const {
  return {translator_.rewound(gate.cpu), tracking.changeCount};
}

bool Machine::wasMisled() const {
  return tracking.suspectCount != 0 || std::ranges::any_of(loops_.loops(), [](const auto& loop) {
           return loop.second.wasMisjudged();
         });
}

void Machine::relearn() {
  setAside_ = 0;
  for (const auto& [code, loop] : std::map(loops_.loops())) {
    if (loop.wasMisjudged())
      loops_.makeExact(code);
  }
  for (const Address word : std::span(tracking.suspects, std::exchange(tracking.suspectCount, 0)))
    share(word);
}

void Machine::share(Address word) {
  sharedWords_.insert(word);
  tracking.cells[word / 8].written |= Tracking::sharedBit;
}

} // namespace lockgap::explore
