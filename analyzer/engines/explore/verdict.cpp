#include "analyzer/engines/explore/verdict.h"

#include "analyzer/base/support/text.h"
#include "analyzer/engines/explore/process/spinning.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap::explore {
namespace {

using Kind = Operation::Kind;
using State = Thread::State;

bool isStuck(const Thread& thread) {
  return thread.state == State::Running || thread.state == State::Spinning;
}

std::string valueOf(const Data& data, unsigned size) {
  constexpr std::int64_t largestInDecimal = 1'000'000;
  const unsigned unused = 64 - 8 * std::min(size, 8U);
  const std::int64_t number = static_cast<std::int64_t>(data.word() << unused) >> unused;
  if (size <= 8 && number >= -largestInDecimal && number <= largestInDecimal)
    return std::to_string(number);
  std::string digits;
  for (unsigned byte = size; byte-- > 0;)
    digits += fmt::format("{:02x}", data.bytes.at(byte));
  return "0x" + digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

const char* actionOf(Sync sync) {
  constexpr std::array names{"lock",      "lock",      "trylock", "read-lock",    "try-read-lock",
                             "unlock",    "post",      "take",    "try-take",     "await",
                             "look",      "wait",      "wake",    "stop-waiting", "signal",
                             "signalled", "broadcast", "signal",  "look",         "read-clock",
                             "sleep"};
  return names.at(static_cast<size_t>(sync));
}

class Narrator {
public:
  Narrator(const Machine& machine, const MemoryModel& memory, const Symbols& symbols)
      : machine_(machine), memory_(memory), events_(memory.events()), symbols_(symbols) {}

  /// The action and the variable.
  [[nodiscard]] InterleavingStep stepOf(ThreadId thread, const Operation& operation) const {
    InterleavingStep step{.thread = thread};
    if (operation.kind == Kind::Membarrier) {
      step.action = "membarrier";
    } else if (operation.kind == Kind::Choice) {
      step.action = operation.argument != 0 ? "spurious-wake-up" : "choose";
    } else if (operation.address == layout::zeroWord) {
      step.action = "poll";
    } else if (const std::optional<ThreadId> other = Machine::threadJoinedBy(operation)) {
      step.action = *other == thread && operation.sync == Sync::Add ? "finish" : "join";
      step.variable = step.action == "join" ? fmt::format("T{}", *other) : "";
    } else if (operation.kind == Kind::Fence) {
      step.action = operation.argument != 0 ? "create" : "fence";
      step.variable = operation.argument != 0 ? fmt::format("T{}", operation.argument) : "";
    } else {
      constexpr std::array names{"", "load", "store", "load", "atomic"};
      step.action = operation.kind == Kind::Sync || operation.unlocks
                        ? actionOf(operation.sync)
                        : names.at(static_cast<size_t>(operation.kind));
      step.variable = symbols_.variableAt(machine_.ownerOfWord(operation.address));
    }
    return step;
  }

  /// Up to that event. A store is shown where it reached memory, and if it was delayed also where
  /// it was made.
  [[nodiscard]] std::vector<InterleavingStep> stepsUpTo(size_t end) const {
    std::multimap<EventId, EventId> delayedAfter;
    for (EventId index = 0; index < events_.size(); ++index) {
      if (isDelayed(index))
        delayedAfter.emplace(events_[index].issuedAfter, index);
    }
    std::vector<InterleavingStep> steps;
    for (EventId index = 0; index < end; ++index) {
      if (!isNoise(events_[index])) {
        steps.push_back(stepAt(index));
        if (steps.back().isDelayed)
          steps.back().action = "flush";
      }
      for (auto [made, last] = delayedAfter.equal_range(index); made != last; ++made)
        steps.push_back(stepAt(made->second));
    }
    return steps;
  }

private:
  /// A wake-up that did not happen, a load that only the search needs, the lock within a futex, the
  /// unwinder's work, or glibc's own fence as a thread ends or prints.
  [[nodiscard]] bool isNoise(const Event& event) const {
    const Operation& operation = event.operation;
    if (operation.kind == Kind::Choice)
      return event.before.word() == 0;
    if (operation.kind == Kind::Load &&
        machine_.history()[event.programStep].before.purpose == Thread::Purpose::Observation)
      return true;
    if (operation.kind == Kind::Sync && operation.sync <= Sync::Unlock)
      return machine_.ownerOfWord(operation.address) != operation.address;
    const std::string module = symbols_.placeOf(operation.code).module;
    return module.starts_with("libgcc_s.so") ||
           (operation.kind == Kind::Fence && operation.argument == 0 &&
            module.starts_with("libc.so"));
  }

  /// Whether something that its thread did later took effect first.
  [[nodiscard]] bool isDelayed(EventId index) const {
    const Event& store = events_[index];
    if (!memory_.isBuffer(store.actor))
      return false;
    const auto between = std::span(events_).first(index).subspan(store.issuedAfter + 1);
    return std::ranges::any_of(between, [&](const Event& other) {
      return other.thread == store.thread &&
             (!memory_.isBuffer(other.actor) || other.storeNumber > store.storeNumber);
    });
  }

  [[nodiscard]] InterleavingStep stepAt(EventId index) const {
    const Event& event = events_[index];
    const Operation& operation = event.operation;
    InterleavingStep step = stepOf(event.thread, operation);
    // A full buffer's fence is no step of the program's.
    const bool isPrograms = event.programStep < machine_.history().size();
    step.place = isPrograms
                     ? symbols_.ownPlaceOf(operation.code, machine_.momentAt(event.programStep))
                     : symbols_.placeOf(operation.code);
    step.isDelayed = isDelayed(index);
    if (event.timedOut)
      step.action = "time-out";
    else if (operation.kind == Kind::Atomic)
      step.value =
          valueOf(event.before, operation.size) + " -> " + valueOf(event.after, operation.size);
    else if (operation.kind < Kind::Atomic && !operation.unlocks)
      step.value = valueOf(event.after, operation.size);
    return step;
  }

  const Machine& machine_;
  const MemoryModel& memory_;
  const std::vector<Event>& events_;
  const Symbols& symbols_;
};

std::string describeDeadlock(const Machine& machine, const Narrator& narrator,
                             const Symbols& symbols) {
  std::vector<std::string> waits;
  for (ThreadId id = 0; id < machine.threadCount(); ++id) {
    const Thread& thread = machine.threads()[id];
    const std::string place =
        isStuck(thread) ? symbols.ownPlaceOf(thread.code(), machine.momentOf(id)).text() : "";
    if (thread.state == State::Spinning) {
      waits.push_back(fmt::format("T{} spins for ever at {}", id, place));
    } else if (thread.state == State::Running) {
      const InterleavingStep step = narrator.stepOf(id, thread.operation);
      waits.push_back(fmt::format("T{} waits to {} {} at {}", id,
                                  step.action == "wake" ? "be woken on" : step.action,
                                  step.variable, place));
    }
  }
  return join(waits, "; ");
}

} // namespace

Verdict judge(const Machine& machine) {
  const std::span<const Thread> threads = machine.threads();
  const auto first = [&](Verdict::Kind kind, auto matches) -> std::optional<Verdict> {
    std::optional<Verdict> verdict;
    for (ThreadId id = 0; id < threads.size(); ++id) {
      if (matches(threads[id], id) &&
          (!verdict || threads[id].latestStep < threads[verdict->thread].latestStep))
        verdict = {kind, id, threads[id].code()};
    }
    return verdict;
  };
  if (const auto failed = first(Verdict::Kind::Failed,
                                [](const Thread& thread, ThreadId) { return thread.hasFailed(); }))
    return *failed;
  if (const auto cut = first(Verdict::Kind::Cut, [](const Thread& thread, ThreadId) {
        return thread.state == State::Cut;
      }))
    return *cut;
  if (const auto unreal = first(Verdict::Kind::Unreal, [&](const Thread& thread, ThreadId id) {
        return thread.state == State::SetAside ||
               (thread.state == State::Spinning && wouldLeaveLoop(machine.history(), threads, id));
      }))
    return *unreal;
  if (machine.isOver())
    return {};
  // A thread that waits to join is stuck because another is, so the other is named if there is one.
  Verdict verdict;
  for (ThreadId id = threads.size(); id-- > 0;) {
    if (isStuck(threads[id]) &&
        (verdict.kind == Verdict::Kind::Passed || threads[id].state == State::Spinning ||
         !Machine::threadJoinedBy(threads[id].operation)))
      verdict = {Verdict::Kind::Deadlock, id, threads[id].code()};
  }
  return verdict;
}

Failure describe(const Verdict& verdict, const Machine& machine, const MemoryModel& memory,
                 const Symbols& symbols) {
  const Narrator narrator(machine, memory, symbols);
  const Thread& thread = machine.threads()[verdict.thread];
  Failure failure{
      .thread = verdict.thread,
      .place = symbols.placeOf(verdict.code,
                               symbols.ownCodeFor(verdict.code, machine.momentOf(verdict.thread))),
      .output = machine.files().output()};
  const std::vector<Event>& events = memory.events();
  size_t end = events.size();
  if (verdict.kind == Verdict::Kind::Deadlock) {
    failure.kind = Failure::Kind::Deadlock;
    failure.message = describeDeadlock(machine, narrator, symbols);
  } else if (verdict.kind == Verdict::Kind::Passed) {
    failure.kind = Failure::Kind::ExitStatus;
    failure.message = fmt::format("it exits with status {}", thread.exitStatus);
  } else {
    failure.kind =
        thread.state == State::FailedAssertion ? Failure::Kind::Assertion : Failure::Kind::Crash;
    failure.message = machine.reasonOf(thread);
    // The other threads ran on after the failure only to find more races, so those steps are cut.
    while (end > 0 && events[end - 1].thread != verdict.thread &&
           end - 1 != memory.startOf(verdict.thread))
      --end;
  }
  failure.steps = narrator.stepsUpTo(end);
  return failure;
}

} // namespace lockgap::explore
