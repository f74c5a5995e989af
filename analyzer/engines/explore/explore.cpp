#include "analyzer/engines/explore/explore.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/engines/explore/exits.h"
#include "analyzer/engines/explore/pairs.h"
#include "analyzer/engines/explore/schedule.h"
#include "analyzer/engines/explore/search/search.h"
#include "analyzer/engines/explore/verdict.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap::explore {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// A program with an endless execution usually has endlessly many.
constexpr unsigned mostCutExecutions = 20;
constexpr std::uintmax_t mostScheduleBytesKept = std::uintmax_t{256} << 20U;
constexpr auto progressInterval = std::chrono::milliseconds(250);

fs::path findExecutable(const std::string& name) {
  if (const std::optional<fs::path> path = findProgram(name); path && !fs::is_regular_file(name))
    return *path;
  if (!fs::is_regular_file(name))
    throw Error("there is no program " + name, "Give its path after `--`.");
  return fs::absolute(name);
}

class Explorer final : SearchListener, MemoryModel::ReorderingListener {
public:
  Explorer(const Options& options, Model model)
      : options_(options), started_(Clock::now()),
        schedulePath_(options.schedule.empty() ? "" : fs::absolute(options.schedule)),
        machine_({findExecutable(options.command.front()), options.command, options.libraries,
                  model, started_ + std::chrono::seconds(options.seconds)}) {
    report_.engine = Engine::Explore;
    report_.exploration = {.model = std::string(nameOf(model)),
                           .racesAreFindings = options.racesAreFindings};
    report_.stats = {{"log_bytes", 0},
                     {"dropped", 0},
                     {"executions", 0},
                     {"redundant_executions", 0},
                     {"discarded_executions", 0}};
  }

  Report run(Model model, const std::optional<Schedule>& schedule) {
    try {
      machine_.start();
      checkStarted(machine_, options_.command.front());
      checkLibraries();
      memory_.emplace(machine_, model, static_cast<ReorderingListener*>(this));
      if (schedule)
        replay(*schedule);
      else
        search();
    } catch (const Unsupported& unsupported) {
      throw Error(unsupported.what + ", at " +
                      Symbols(machine_.space()).placeOf(unsupported.code).text(),
                  unsupported.nextStep);
    }
    clearTransientProgress();
    concludeExits();
    if (!machine_.hasMadeThread())
      report_.notes.emplace_back("the program made no thread, so there was nothing to interleave");
    const Symbols symbols(machine_.space());
    report_.exploration.races = races_.describe(machine_, symbols);
    report_.exploration.reorderable = reorderable_.describe(machine_, symbols);
    report_.stats["executions"] = executions_;
    report_.stats["redundant_executions"] = redundant_;
    report_.stats["threads"] = machine_.threadCount();
    return std::move(report_);
  }

private:
  void checkLibraries() const {
    for (const std::string& wanted : options_.libraries) {
      if (std::ranges::none_of(machine_.space().modules(), [&](const Module& module) {
            return module.path.filename().native().find(wanted) != std::string::npos;
          }))
        throw Error("the program loads no library named like '" + wanted + "'",
                    "`ldd PROGRAM` lists those that it does.");
    }
  }

  void search() {
    while (true) {
      Search search(machine_, *memory_, *this, {.preemptions = options_.preemptions});
      const bool isExhausted = search.run();
      if (!Machine::foundSharing() || stoppedBecause_) {
        if (!isExhausted || Machine::foundSharing())
          report_.markIncomplete(
              stoppedBecause_.value_or("it stopped at the first failure; --keep-going goes on"));
        if (search.skippedPreemptions())
          report_.markIncomplete(fmt::format(
              "interleavings with more than {} preemptions were left out", *options_.preemptions));
        return;
      }
      memory_->rollBack(0);
      machine_.acceptSharing();
      report_.stats["discarded_executions"] += std::exchange(executions_, 0) + 1;
      redundant_ = 0;
      cut_ = 0;
      report_.incompleteBecause.clear();
      for (Failure& failure : report_.exploration.failures)
        failure.executions = 0;
      exits_.resetCounts();
    }
  }

  void replay(const Schedule& schedule) {
    for (const Machine::Lineage& lineage : schedule.lineages)
      machine_.idOf(lineage);
    for (const Address word : schedule.sharedWords)
      machine_.share(word);
    std::vector<Actor> actors;
    for (const Schedule::Turn& turn : schedule.turns) {
      const bool timesOut = turn.kind == Schedule::Turn::Kind::TimeOut;
      const bool isFlush = turn.kind == Schedule::Turn::Kind::Flush;
      if (timesOut)
        memory_->listBlocked(actors);
      else
        memory_->listEnabled(actors);
      const auto actor = std::ranges::find_if(actors, [&](Actor any) {
        return memory_->threadOf(any) == turn.thread && memory_->isBuffer(any) == isFlush &&
               (!isFlush || memory_->operationOf(any).address == turn.address);
      });
      const size_t number = memory_->events().size() + 1;
      if (actor != actors.end())
        timesOut ? memory_->timeOut(*actor) : memory_->step(*actor);
      if (actor == actors.end() || Schedule::Turn::of(memory_->events().back(), isFlush) != turn)
        throw divergence(fmt::format("at step {}, which was T{}'s at {}", number, turn.thread,
                                     Symbols(machine_.space()).placeOf(turn.code).text()));
    }
    memory_->listEnabled(actors);
    if (Machine::foundSharing() ||
        (!actors.empty() && !machine_.isOver() && judge(machine_).kind != Verdict::Kind::Failed))
      throw divergence("by the end of the schedule");
    executionEnded(Ending::Whole);
  }

  [[nodiscard]] Error divergence(const std::string& where) const {
    return {fmt::format("the program behaves differently than {} says, {}",
                        options_.replay.string(), where),
            "Replay with the same binary, libraries, arguments and input, or explore it again."};
  }

  bool executionEnded(Ending ending) override {
    if (!Machine::foundSharing() && !takeResult(ending))
      return false;
    const Clock::time_point now = Clock::now();
    if (now - lastProgress_ > progressInterval) {
      lastProgress_ = now;
      transientProgress(fmt::format("{} executions, {} failures", executions_,
                                    report_.exploration.failures.size()));
    }
    if (now - started_ > std::chrono::seconds(options_.seconds))
      stoppedBecause_ = fmt::format("the time limit of {} s was reached", options_.seconds);
    else if (options_.executions && executions_ >= *options_.executions)
      stoppedBecause_ = fmt::format("the limit of {} executions was reached", executions_);
    else if (cut_ >= mostCutExecutions)
      stoppedBecause_ = fmt::format("it gave up after {} executions that did not end", cut_);
    return !stoppedBecause_ && !Machine::foundSharing();
  }

  /// False if the search is to stop.
  bool takeResult(Ending ending) {
    Verdict verdict =
        ending == Ending::Redundant ? Verdict{Verdict::Kind::Unreal} : judge(machine_);
    if (ending == Ending::TooLong && verdict.kind != Verdict::Kind::Failed) {
      const Event& last = memory_->events().back();
      verdict = {Verdict::Kind::Cut, last.thread, last.operation.code};
    }
    if (verdict.kind == Verdict::Kind::Unreal) {
      ++redundant_;
      return true;
    }
    ++executions_;
    if (!std::exchange(hasWritten_, true))
      machine_.files().commit();
    if (verdict.kind == Verdict::Kind::Cut && cut_++ == 0)
      report_.markIncomplete(fmt::format(
          "{}, at {}",
          ending == Ending::TooLong
              ? fmt::format("an execution took more than {} steps", memory_->events().size())
              : machine_.reasonOf(machine_.threads()[verdict.thread]),
          Symbols(machine_.space()).placeOf(verdict.code).text()));
    if (verdict.kind == Verdict::Kind::Cut)
      return true;
    if (verdict.kind == Verdict::Kind::Passed) {
      exits_.add(machine_, [&](ThreadId thread) { return scheduled({.thread = thread}); });
      return !exits_.vary() || options_.keepsGoing;
    }
    noteFailure(verdict);
    return options_.keepsGoing;
  }

  void concludeExits() {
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

  void noteFailure(const Verdict& verdict) {
    std::vector<Failure>& failures = report_.exploration.failures;
    const std::uint32_t reason =
        machine_.threads()[verdict.thread].state == Thread::State::FailedAssertion
            ? machine_.threads()[verdict.thread].reason
            : 0;
    const auto [known, added] =
        failureNumbers_.try_emplace({verdict.kind, verdict.code, reason}, failures.size());
    if (!added) {
      ++failures[known->second].executions;
      return;
    }
    addFailure(scheduled(verdict));
  }

  void addFailure(ScheduledFailure found) {
    std::vector<Failure>& failures = report_.exploration.failures;
    found.failure.schedule =
        options_.replay.empty() ? saveSchedule(found.schedule, failures.empty()) : options_.replay;
    failures.push_back(std::move(found.failure));
  }

  /// Of the execution that has just ended.
  [[nodiscard]] ScheduledFailure scheduled(const Verdict& verdict) const {
    Schedule schedule{memory_->model(),
                      {machine_.lineages().begin() + 1, machine_.lineages().end()},
                      machine_.sharedWords()};
    for (const Event& event : memory_->events())
      schedule.turns.push_back(Schedule::Turn::of(event, memory_->isBuffer(event.actor)));
    return {describe(verdict, machine_, *memory_, Symbols(machine_.space())), textOf(schedule)};
  }

  [[nodiscard]] fs::path saveSchedule(const std::string& text, bool isFirst) const {
    fs::path file = schedulePath_;
    if (!isFirst || file.empty()) {
      const fs::path folder = cacheDirectory() / "schedules";
      pruneToSize(folder, mostScheduleBytesKept);
      file = folder / (Fingerprint().add(text).hex().substr(0, 12) + ".schedule");
    }
    replaceFile(file, text);
    return file;
  }

  void raced(const Event& earlier, const Event& later) override {
    const auto isPlain = [](const Event& event) {
      return event.operation.kind < Operation::Kind::Atomic;
    };
    if (earlier.operation.kind == Operation::Kind::Sync ||
        later.operation.kind == Operation::Kind::Sync || (!isPlain(earlier) && !isPlain(later)))
      return;
    const auto& [first, second] = earlier.operation.code <= later.operation.code
                                      ? std::tie(earlier, later)
                                      : std::tie(later, earlier);
    races_.add(first.thread, first.operation, second.thread, second.operation);
  }

  void mayOvertake(ThreadId thread, const Operation& store, const Operation& later) override {
    reorderable_.add(thread, store, thread, later);
  }

  const Options& options_;
  Clock::time_point started_;
  Clock::time_point lastProgress_ = started_;
  /// Absolute, since the program may change directory.
  fs::path schedulePath_;
  Machine machine_;
  std::optional<MemoryModel> memory_;
  Report report_;
  PairSet races_;
  PairSet reorderable_;
  std::map<std::tuple<Verdict::Kind, Address, std::uint32_t>, size_t> failureNumbers_;
  ExitStatuses exits_;
  std::optional<std::string> stoppedBecause_;
  std::uint64_t executions_ = 0;
  std::uint64_t redundant_ = 0;
  unsigned cut_ = 0;
  bool hasWritten_ = false;
};

} // namespace

Report explore(const Options& options) {
  std::optional<Schedule> schedule;
  if (!options.replay.empty())
    schedule = parseSchedule(readFile(options.replay, limits::schedule), options.replay);
  else if (!options.schedule.empty())
    checkReplaceable(options.schedule, scheduleSignature, "a schedule");
  const Model model = options.model.value_or(schedule ? schedule->model : Model::Tso);
  if (schedule && schedule->model != model)
    throw Error(
        fmt::format("{} is a schedule for {}", options.replay.string(), nameOf(schedule->model)),
        "Leave out --model: a replay uses the schedule's.");
  return Explorer(options, model).run(model, schedule);
}

} // namespace lockgap::explore
