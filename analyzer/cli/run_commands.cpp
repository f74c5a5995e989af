// The commands that run a driver, or read what was recorded of one.

#include "analyzer/base/knowledge/rule_files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/cli/commands.h"
#include "analyzer/engines/check/advised.h"
#include "analyzer/engines/check/check.h"
#include "analyzer/engines/trace/driver_run.h"

namespace lockgap {
namespace {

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

int runCommand(const RunRequest& request, const Output& output) {
  Runner runner = prepare(request.run);
  if (request.run.build.plain) {
    const Boot boot = bootWith(runner)("");
    progress("a plain run records nothing; its console is in " + boot.console.string());
    return boot.problems.empty() ? exitClean : exitIncomplete;
  }
  DriverRun run(bootWith(runner), request.all);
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

int analyzeCommand(const AnalyzeOptions& options, const Output& output) {
  return printReport(adviseOn(analyze(options), {}, output), output);
}

} // namespace lockgap
