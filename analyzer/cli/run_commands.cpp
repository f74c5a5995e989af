// The commands that run a driver, or read what was recorded of one.

#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/cli/commands.h"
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
  return printReport(std::move(run).finish(), output);
}

int checkCommand(const RunRequest& request, double threshold, const Output& output) {
  Runner runner = prepare(request.run);
  const auto scanSource = [&](const scan::Seeds& seeds) {
    scan::Request sources = scan::requestFor(runner.target(), runner.kernel());
    sources.knowledge = request.run.build.knowledge;
    sources.options = {.threshold = threshold, .all = request.all, .seeds = seeds};
    return scan::reportViolations(sources);
  };
  return printReport(check(bootWith(runner), scanSource, request.all), output);
}

int analyzeCommand(const AnalyzeOptions& options, const Output& output) {
  return printReport(analyze(options), output);
}

} // namespace lockgap
