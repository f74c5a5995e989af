#include "analyzer/engines/explore/explore.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/engines/explore/helpers.h"
#include "analyzer/engines/explore/replay.h"
#include "analyzer/engines/explore/results.h"
#include "analyzer/engines/explore/storing_loops.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace lockgap::explore {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// A program with an endless execution usually has endlessly many.
constexpr unsigned mostCutExecutions = 20;
/// After so many without news, slow threads are taken to be computing.
constexpr unsigned mostSlowThreads = 100;
/// A search that ends sooner needs no helpers, and gives the same report each time.
constexpr auto timeAlone = 200ms;
constexpr auto choreInterval = 20ms;
constexpr auto transientInterval = 250ms;
constexpr auto progressInterval = 10s;

fs::path findExecutable(const std::string& name) {
  if (const std::optional<fs::path> path = findProgram(name); path && !fs::is_regular_file(name))
    return *path;
  if (!fs::is_regular_file(name))
    throw Error("there is no program " + name, "Give its path after `--`.");
  return fs::absolute(name);
}

void checkLibraries(const Machine& machine, const std::vector<std::string>& libraries) {
  for (const std::string& wanted : libraries) {
    if (std::ranges::none_of(machine.space().modules(), [&](const Module& module) {
          return module.path.filename().native().find(wanted) != std::string::npos;
        }))
      throw Error("the program loads no library named like '" + wanted + "'",
                  "`ldd PROGRAM` lists those that it does.");
  }
}

/// Whether that long has passed since `last`, which it then moves on.
bool isDue(Clock::time_point& last, Clock::duration interval, Clock::time_point now) {
  const bool hasPassed = now - last >= interval;
  last = hasPassed ? now : last;
  return hasPassed;
}

/// Searches until no more is found out about the program that would change the search.
class Explorer {
public:
  Explorer(const Options& options, Clock::time_point started, Machine& machine, MemoryModel& memory,
           Results& results)
      : options_(options), started_(started), machine_(machine), memory_(memory), results_(results),
        searchOptions_{.equivalence =
                           options.preemptions ? Equivalence::Conflicts : options.equivalence,
                       .preemptions = options.preemptions} {}

  void run() {
    Report& report = results_.report();
    while (!searchOnce()) {
      report.stats["discarded_executions"] += report.stats["executions"] + 1;
      memory_.rollBack(0);
      machine_.relearn();
      machine_.setStoringRounds(storingRounds_);
      results_.resetCounts();
    }
    if (report.stats["executions"] == 0 && report.isComplete())
      report.markIncomplete("in every execution a thread was stopped in a loop that it would have "
                            "left, as at " +
                            lastLoop_);
  }

private:
  /// False if it has to start again.
  bool searchOnce() {
    WakeupTree tree;
    Search search(machine_, memory_, tree, searchOptions_);
    Helpers helpers(tree);
    tree.whileWaiting([&] { helpers.reap(); });
    const Clock::time_point begun = Clock::now();
    bool isVoid = false;
    for (bool goesOn = true; goesOn && !tree.isFinished();) {
      if (search.takeNext()) {
        const Ending ending = search.run();
        isVoid = learnFrom(ending);
        goesOn = conclude(search, tree, isVoid ? Ending::Diverged : ending) && !isVoid;
      } else {
        std::this_thread::yield();
      }
      const Clock::time_point now = Clock::now();
      goesOn = !reachesLimit(tree, now) && goesOn;
      if (goesOn && isDue(lastChores_, choreInterval, now)) {
        showProgress(tree, now);
        helpers.reap();
        if (now - begun > timeAlone)
          helpers.topUp(options_.jobs - 1, [&] { help(search, tree); });
      }
    }
    helpers.stop();

    Report& report = results_.report();
    report.stats["executions"] = tree.tally().executions;
    report.stats["redundant_executions"] = tree.tally().redundant;
    const bool isExhausted = !isVoid && !search.takeNext() && tree.isFinished();
    if (machine_.slowThreads() > (isExhausted ? 0 : mostSlowThreads)) {
      machine_.bePatient();
      isVoid = true;
    }
    if (isVoid && !stoppedBecause_)
      return false;
    if (isVoid || !isExhausted)
      report.markIncomplete(
          stoppedBecause_.value_or("it stopped at the first failure; --keep-going goes on"));
    if (tree.tally().skippedPreemptions)
      report.markIncomplete(fmt::format("interleavings with more than {} preemptions were left out",
                                        *options_.preemptions));
    return true;
  }

  /// True if the execution shows that the search went by something wrong.
  bool learnFrom(Ending ending) {
    results_.locate();
    if (machine_.wasMisled() || machine_.slowThreads() > mostSlowThreads)
      return true;
    if (ending == Ending::Diverged) {
      if (searchOptions_.equivalence == Equivalence::Conflicts)
        throw Error("the program took other steps when the same schedule was run again",
                    "Let every library be explored, and keep its input the same.");
      searchOptions_.equivalence = Equivalence::Conflicts;
      results_.report().notes.emplace_back(
          "the order of calls that are not explored changed what the program did, so the search "
          "went by --equivalence conflicts");
      return true;
    }
    const std::optional<ThreadId> thread = stoppedTooSoon(ending);
    if (thread && storingRounds_ == IdleRounds::most)
      results_.report().markIncomplete(fmt::format(
          "the loop at {} was cut off after {} rounds, though others still took notice of its "
          "stores",
          results_.placeOf(*thread, machine_.threads()[*thread].code()), storingRounds_));
    else if (thread)
      ++storingRounds_;
    return storingRounds_ != machine_.storingRounds();
  }

  [[nodiscard]] std::optional<ThreadId> stoppedTooSoon(Ending ending) const {
    return ending == Ending::Whole ? findThreadStoppedTooSoon(machine_, memory_.events())
                                   : std::nullopt;
  }

  void noteRaces(Search& search, Ending ending) {
    if (ending != Ending::Impossible && ending != Ending::Diverged)
      search.forEachNewRace(
          [&](const Event& earlier, const Event& later) { results_.noteRace(earlier, later); });
  }

  static void count(const Verdict& verdict, WakeupTree& tree) {
    ++(verdict.kind == Verdict::Kind::Unreal ? tree.tally().redundant : tree.tally().executions);
  }

  /// False if the search is to stop.
  bool conclude(Search& search, WakeupTree& tree, Ending ending) {
    if (ending == Ending::Diverged)
      return false;
    noteRaces(search, ending);
    results_.locate();
    const Verdict verdict = results_.verdictOn(ending, memory_);
    if (verdict.code != 0 && verdict.kind == Verdict::Kind::Unreal && lastLoop_.empty())
      lastLoop_ = results_.placeOf(verdict.thread, verdict.code);
    count(verdict, tree);
    search.planAlternatives();
    return results_.take(verdict, ending, memory_);
  }

  /// A helper's process. It leaves each execution that is news to the leader, which runs it again.
  /// If that would change how later ones run, it also ends, and the leader forks another.
  void help(Search& search, WakeupTree& tree) {
    search.becomeHelper();
    machine_.becomeHelper();
    const size_t lessons = machine_.lessons();
    while (!tree.isFinished() && !tree.tally().isStopped) {
      if (!search.takeNext()) {
        std::this_thread::yield();
        continue;
      }
      const size_t pairs = results_.pairCount();
      Ending ending = Ending::Diverged;
      try {
        ending = search.run();
      } catch (...) {
        return search.leaveToLeader();
      }
      if (ending == Ending::Diverged || machine_.wasMisled() || machine_.lessons() != lessons)
        return search.leaveToLeader();
      noteRaces(search, ending);
      const Verdict verdict = results_.verdictOn(ending, memory_);
      if (results_.pairCount() != pairs || !results_.isRoutine(verdict) || stoppedTooSoon(ending)) {
        search.leaveToLeader();
        continue;
      }
      count(verdict, tree);
      search.planAlternatives();
    }
  }

  bool reachesLimit(const WakeupTree& tree, Clock::time_point now) {
    if (now - started_ > std::chrono::seconds(options_.seconds))
      stoppedBecause_ = fmt::format("the time limit of {} s was reached", options_.seconds);
    else if (options_.executions && tree.tally().executions >= *options_.executions)
      stoppedBecause_ = fmt::format("the limit of {} executions was reached", *options_.executions);
    else if (results_.cutCount() >= mostCutExecutions)
      stoppedBecause_ =
          fmt::format("it gave up after {} executions that did not end", mostCutExecutions);
    else if (tree.isFull())
      stoppedBecause_ = "its plans filled 3 GB; --equivalence conflicts needs no such memory";
    return stoppedBecause_.has_value();
  }

  void showProgress(WakeupTree& tree, Clock::time_point now) {
    const bool isLasting = isDue(lastProgress_, progressInterval, now);
    if (!isDue(lastTransient_, transientInterval, now) && !isLasting)
      return;
    const std::uint64_t executions = tree.tally().executions;
    const double share =
        static_cast<double>(executions + tree.tally().redundant) / tree.estimateLeaves();
    const std::string line = fmt::format(
        "{} of at most {} s: {} executions of about {:.2g}, failures: {}",
        std::chrono::duration_cast<std::chrono::seconds>(now - started_).count(), options_.seconds,
        executions, static_cast<double>(executions) / std::clamp(share, 1e-200, 1.0),
        results_.failureCount());
    isLasting ? progress(line) : transientProgress(line);
  }

  const Options& options_;
  Clock::time_point started_;
  Clock::time_point lastChores_ = started_;
  Clock::time_point lastTransient_ = started_;
  Clock::time_point lastProgress_ = started_;
  Machine& machine_;
  MemoryModel& memory_;
  Results& results_;
  SearchOptions searchOptions_;
  unsigned storingRounds_ = 1;
  std::optional<std::string> stoppedBecause_;
  /// One in which a thread was stopped for nothing.
  std::string lastLoop_;
};

Report exploreWith(const Options& options, Model model, const std::optional<Schedule>& schedule) {
  const Clock::time_point started = Clock::now();
  Machine machine({findExecutable(options.command.front()), options.command, options.libraries,
                   model, schedule ? schedule->spuriousWakeUps : options.spuriousWakeUps,
                   started + std::chrono::seconds(options.seconds)});
  try {
    machine.start();
    checkStarted(machine, options.command.front());
    checkLibraries(machine, options.libraries);
    Results results(options, model, machine);
    MemoryModel memory(machine, model, &results);
    if (schedule) {
      replay(*schedule, options.replay, machine, memory);
      results.locate();
      results.take(judge(machine), Ending::Whole, memory);
      results.report().stats["executions"] = 1;
    } else {
      Explorer(options, started, machine, memory, results).run();
    }
    clearTransientProgress();
    return results.finish();
  } catch (const Unsupported& unsupported) {
    const Symbols symbols(machine.space());
    throw Error(unsupported.what + ", at " +
                    symbols.ownPlaceOf(unsupported.code, machine.momentNow()).text(),
                unsupported.nextStep);
  }
}

} // namespace

Report explore(Options options) {
  std::optional<Schedule> schedule;
  if (!options.replay.empty()) {
    schedule = parseSchedule(readFile(options.replay, limits::schedule), options.replay);
  } else if (!options.schedule.empty()) {
    checkReplaceable(options.schedule, scheduleSignature, "a schedule");
    // The program may change directory.
    options.schedule = fs::absolute(options.schedule);
  }
  const Model model = options.model.value_or(schedule ? schedule->model : Model::Tso);
  if (schedule && schedule->model != model)
    throw Error(
        fmt::format("{} is a schedule for {}", options.replay.string(), nameOf(schedule->model)),
        "Leave out --model: a replay uses the schedule's.");
  if (options.jobs == 0)
    options.jobs = std::max(1U, std::thread::hardware_concurrency());
  return exploreWith(options, model, schedule);
}

} // namespace lockgap::explore
