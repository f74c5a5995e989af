#include "analyzer/engines/explore/results.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/engines/explore/replay.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap::explore {
namespace {

constexpr std::uintmax_t mostScheduleBytesKept = std::uintmax_t{256} << 20U;

/// An atomic load compiles to a plain one, so beside a locked write it is taken for that.
bool isAtomicLoad(const Operation& load, const Operation& other) {
  return load.kind == Operation::Kind::Load && other.kind == Operation::Kind::Atomic &&
         load.size <= sizeof(std::uint64_t) && load.address % load.size == 0;
}

/// The thread that took most of the last steps.
ThreadId busiestThread(const std::vector<Event>& events) {
  std::array<unsigned, maxThreads> steps{};
  for (const Event& event : std::span(events).subspan(events.size() / 2))
    ++steps.at(event.thread);
  return std::ranges::max_element(steps) - steps.begin();
}

} // namespace

Results::Results(const Options& options, Model model, const Machine& machine)
    : options_(options), machine_(machine), symbols_(machine.space()) {
  report_.engine = Engine::Explore;
  report_.exploration = {.model = std::string(nameOf(model)),
                         .racesAreFindings = options.racesAreFindings};
  report_.stats = {{"log_bytes", 0},
                   {"dropped", 0},
                   {"executions", 0},
                   {"redundant_executions", 0},
                   {"discarded_executions", 0}};
}

void Results::noteRace(const Event& earlier, const Event& later) {
  const auto isPlain = [](const Event& event) {
    return event.operation.kind < Operation::Kind::Atomic;
  };
  const auto isOfLock = [](const Event& event) {
    return event.operation.kind == Operation::Kind::Sync || event.operation.unlocks;
  };
  if (isOfLock(earlier) || isOfLock(later) || (!isPlain(earlier) && !isPlain(later)))
    return;
  const auto& [first, second] = earlier.operation.code <= later.operation.code
                                    ? std::tie(earlier, later)
                                    : std::tie(later, earlier);
  if (isAtomicLoad(first.operation, second.operation) ||
      isAtomicLoad(second.operation, first.operation))
    atomicLoads_.insert({first.operation.code, second.operation.code});
  else
    races_.add({first.thread, first.operation, first.programStep},
               {second.thread, second.operation, second.programStep});
}

void Results::locate() {
  symbols_.forgetExecution();
  races_.locate(machine_, symbols_);
  reorderable_.locate(machine_, symbols_);
  const CountedLoops& loops = machine_.countedLoops();
  if (std::exchange(loopLessons_, loops.lessons()) == loopLessons_)
    return;
  // A helper for loads may serve other places as well, but not several times in a row.
  Address last = 0;
  for (size_t step = 0; step < machine_.history().size(); ++step) {
    const Address code = machine_.history()[step].before.operation.code;
    if (loops.loops().contains(code) &&
        (std::exchange(last, code) == code || !loops_.contains(code)))
      loops_[code] = symbols_.ownCodeFor(code, machine_.momentAt(step));
  }
}

Verdict Results::verdictOn(Ending ending, const MemoryModel& memory) const {
  if (ending != Ending::Whole && ending != Ending::TooLong)
    return {Verdict::Kind::Unreal};
  const Verdict verdict = judge(machine_);
  if (ending == Ending::Whole || verdict.kind == Verdict::Kind::Failed)
    return verdict;
  const ThreadId thread = busiestThread(memory.events());
  return {Verdict::Kind::Cut, thread, machine_.threads()[thread].code()};
}

bool Results::isRoutine(const Verdict& verdict) const {
  return verdict.kind == Verdict::Kind::Unreal ||
         (verdict.kind == Verdict::Kind::Passed && hasWritten_ && exits_.isRoutine(machine_));
}

std::string Results::placeOf(ThreadId thread, Address code) const {
  return symbols_.ownPlaceOf(code, machine_.momentOf(thread)).text();
}

bool Results::take(const Verdict& verdict, Ending ending, const MemoryModel& memory) {
  if (verdict.kind == Verdict::Kind::Unreal)
    return true;
  if (!std::exchange(hasWritten_, true))
    machine_.files().commit();
  readsClock_ |= std::ranges::any_of(machine_.threads(), &Thread::clockReads);
  if (verdict.kind == Verdict::Kind::Cut) {
    if (cut_++ == 0)
      report_.markIncomplete(fmt::format(
          "{}, at {}",
          ending == Ending::TooLong
              ? fmt::format("an execution took more than {} steps, and was cut off in a loop",
                            memory.events().size())
              : machine_.reasonOf(machine_.threads()[verdict.thread]),
          placeOf(verdict.thread, verdict.code)));
    return true;
  }
  if (verdict.kind == Verdict::Kind::Passed) {
    exits_.add(machine_, [&](ThreadId thread) { return scheduled({.thread = thread}, memory); });
    return !exits_.vary() || options_.keepsGoing;
  }
  noteFailure(verdict, memory);
  return options_.keepsGoing;
}

void Results::resetCounts() {
  cut_ = 0;
  report_.incompleteBecause.clear();
  for (Failure& failure : report_.exploration.failures)
    failure.executions = 0;
  exits_.resetCounts();
}

void Results::noteFailure(const Verdict& verdict, const MemoryModel& memory) {
  std::vector<Failure>& failures = report_.exploration.failures;
  const Thread& thread = machine_.threads()[verdict.thread];
  const std::uint32_t reason = thread.state == Thread::State::FailedAssertion ? thread.reason : 0;
  const auto [known, added] =
      failureNumbers_.try_emplace({verdict.kind, verdict.code, reason}, failures.size());
  if (added)
    addFailure(scheduled(verdict, memory));
  else
    ++failures[known->second].executions;
}

void Results::addFailure(ScheduledFailure found) {
  std::vector<Failure>& failures = report_.exploration.failures;
  found.failure.schedule =
      options_.replay.empty() ? saveSchedule(found.schedule, failures.empty()) : options_.replay;
  failures.push_back(std::move(found.failure));
}

ScheduledFailure Results::scheduled(const Verdict& verdict, const MemoryModel& memory) const {
  return {describe(verdict, machine_, memory, symbols_), textOf(scheduleOf(machine_, memory))};
}

std::filesystem::path Results::saveSchedule(const std::string& text, bool isFirst) const {
  std::filesystem::path file = options_.schedule;
  if (!isFirst || file.empty()) {
    const std::filesystem::path folder = cacheDirectory() / "schedules";
    if (failureCount() <= 1)
      pruneToSize(folder, mostScheduleBytesKept);
    file = folder / (Fingerprint().add(text).hex().substr(0, 12) + ".schedule");
  }
  replaceFile(file, text);
  return file;
}

void Results::concludeExits() {
  const std::vector<Failure>& failures = report_.exploration.failures;
  if (options_.replay.empty() && !exits_.vary()) {
    if (failures.empty())
      exits_.checkNotAllFail(options_.command.front(), report_.isComplete());
    return;
  }
  for (ScheduledFailure& exit : exits_.failures()) {
    if (failures.empty() || options_.keepsGoing)
      addFailure(std::move(exit));
  }
}

void Results::noteLoops() {
  const CountedLoops& loops = machine_.countedLoops();
  const auto nameOf = [&](Address loop) {
    return symbols_.placeOf(loops_.try_emplace(loop, loop).first->second).text();
  };
  report_.stats["shortened_loops"] = std::ranges::count_if(
      loops.loops(), [](const auto& loop) { return loop.second.lastLeftOut != 0; });
  for (const Address loop : loops.exact())
    report_.notes.push_back(fmt::format(
        "the count of the loop at {} is used afterwards, so each of its rounds is explored",
        nameOf(loop)));
  for (const auto& [code, loop] : loops.loops()) {
    if (loop.isEndless)
      report_.notes.push_back(fmt::format(
          "the loop at {} polls more than {} times, so it gives up only when no thread can go on",
          nameOf(code), CountedLoops::mostRounds));
  }
}

Report Results::finish() {
  concludeExits();
  noteLoops();
  if (!machine_.hasMadeThread())
    report_.notes.emplace_back("the program made no thread, so there was nothing to interleave");
  else if (readsClock_)
    report_.notes.emplace_back("the program goes by the clock, and a failure that needs a thread "
                               "to be held up for some time is not looked for");
  report_.exploration.races = races_.describe(machine_, symbols_);
  report_.exploration.reorderable = reorderable_.describe(machine_, symbols_);
  report_.stats["atomic_load_pairs"] = atomicLoads_.size();
  report_.stats["threads"] = machine_.threadCount();
  return std::move(report_);
}

} // namespace lockgap::explore
