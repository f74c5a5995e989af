// The commands that run a driver, or read what was recorded of one.

#include "analyzer/base/knowledge/rule_files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/cli/commands.h"
#include "analyzer/engines/check/advised.h"
#include "analyzer/engines/check/check.h"
#include "analyzer/engines/fuzz/fuzz.h"
#include "analyzer/engines/fuzz/reproducers/replay.h"
#include "analyzer/engines/trace/driver_run.h"
#include "analyzer/vm/agent_guest.h"
#include "analyzer/vm/fuzz_guests.h"

namespace lockgap {
namespace {

constexpr int replaySeconds = 10;
constexpr int fuzzSeconds = 120;

Runner prepare(const RunOptions& options) {
  const InterruptScope scope;
  return Runner(options);
}

BootGuest bootWith(Runner& runner) {
  return [&runner](const std::string& confirmationPlan) {
    const InterruptScope scope;
    return runner.boot(confirmationPlan);
  };
}

BootGuest replayWith(Runner& runner, const std::vector<fuzz::Program>& programs, int seconds) {
  return [&runner, &programs, seconds](const std::string& confirmationPlan) {
    const InterruptScope scope;
    AgentGuest guest(runner, confirmationPlan.empty() ? "" : "confirm-", false, confirmationPlan);
    progress("replaying the actions (" + std::to_string(seconds) + " s)");
    return fuzz::replay(guest, programs, driverOf(runner), fuzz::Seconds(seconds));
  };
}

LockTable earlierLocking(const Output& output) {
  return output.review.baseline ? output.review.baseline->source() : LockTable();
}

Report adviseOn(Recorded recorded, const std::filesystem::path& usersKnowledge,
                const Output& output) {
  // To read a log on a test machine, the program alone is enough.
  if (const auto shipped = resourceDirectory() / "knowledge"; std::filesystem::exists(shipped)) {
    knowledge::use(
        knowledge::readKnowledge(shipped, usersKnowledge, seriesOf(recorded.report.kernel)).table);
  } else {
    recorded.summaries.clear();
    recorded.report.notes.push_back("no lock is advised, as this installation lacks " +
                                    shipped.string());
  }
  return advised(std::move(recorded), earlierLocking(output));
}

int printOn(const Runner& runner, Report report, const Output& output) {
  const Target& target = runner.target();
  report.target = target.name;
  report.sourceRoot = target.directory.empty() ? runner.kernel().driverTree : target.directory;
  return printReport(std::move(report), output);
}

} // namespace

int runCommand(RunRequest request, const Output& output) {
  const std::vector<fuzz::Program> programs =
      request.replay.empty() ? std::vector<fuzz::Program>() : fuzz::readReproducer(request.replay);
  request.run.build.forFuzzing = !programs.empty();
  Runner runner = prepare(request.run);
  const BootGuest bootGuest =
      programs.empty() ? bootWith(runner)
                       : replayWith(runner, programs, request.run.duration.value_or(replaySeconds));
  if (request.run.build.plain) {
    const Boot boot = bootGuest("");
    progress("a plain run records nothing; its console is in " + boot.console.string());
    return boot.problems.empty() ? exitClean : exitIncomplete;
  }
  DriverRun run(bootGuest, request.all);
  if (request.confirm)
    run.confirm();
  return printOn(runner, adviseOn(std::move(run).finish(), request.run.build.knowledge, output),
                 output);
}

int checkCommand(const RunRequest& request, const ScanRequest& scan, const Output& output) {
  Runner runner = prepare(request.run);
  scan::Request sources = scan::requestFor(runner.target(), runner.kernel());
  sources.knowledge = request.run.build.knowledge;
  sources.options = {.threshold = scan.options.threshold, .all = request.all};
  sources.since = scan.since;
  if (!sources.since.empty())
    scan::checkRevision(sources);
  const auto scanSource = [&](const scan::Seeds& seeds) {
    sources.options.seeds = seeds;
    return sources.since.empty() ? scan::Revised{{scan::reportViolations(sources)}}
                                 : scan::reportChange(sources);
  };
  return printOn(runner, check(bootWith(runner), scanSource, request.all, earlierLocking(output)),
                 output);
}

int fuzzCommand(RunRequest request, const FuzzRequest& fuzzing, const Output& output) {
  const int seconds = request.run.duration.value_or(fuzzSeconds);
  fuzz::Options options{.search = {fuzzing.seed, !fuzzing.isBlind},
                        .duration = fuzz::Seconds(seconds),
                        .reducingTime = fuzz::Seconds(
                            fuzzing.reducingSeconds.value_or(std::max(seconds, fuzzSeconds))),
                        .all = request.all,
                        .corpus = fuzzing.corpus,
                        .replayCommand = fuzzing.runCommand + " --replay"};
  // A mistake in it is found before a long build.
  if (!options.corpus.empty())
    options.stored = fuzz::readCorpus(options.corpus);
  request.run.build.forFuzzing = true;
  Runner runner = prepare(request.run);
  if (options.corpus.empty() && !fuzzing.isBlind) {
    options.corpus = cachedCorpusOf(runner);
    options.stored = fuzz::readCorpus(options.corpus);
  }
  options.folder = runner.directory() / "reproducers";

  knowledge::use(knowledge::readKnowledge(resource("knowledge"), request.run.build.knowledge,
                                          seriesOf(runner.kernel().release))
                     .table);
  const fuzz::Driver driver = driverOf(runner);
  const std::vector<Finding> suspects = suspectsIn(driver.summaries);
  const auto advise = [&](Recorded recorded) {
    return advised(std::move(recorded), earlierLocking(output));
  };
  const InterruptScope scope;
  FuzzGuests guests(runner, request.run);
  return printOn(runner, fuzz::fuzz(std::ref(guests), driver, suspects, advise, options), output);
}

int analyzeCommand(const AnalyzeOptions& options, const Output& output) {
  return printReport(adviseOn(analyze(options), {}, output), output);
}

} // namespace lockgap
