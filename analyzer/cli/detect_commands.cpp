// The commands that record a driver, or read what was recorded.

#include "analyzer/cli/commands.h"
#include "analyzer/support/interrupt.h"
#include "analyzer/support/progress.h"

namespace lockgap {
namespace {

Runner prepare(const RunOptions& options) {
  const InterruptScope scope;
  return Runner(options);
}

Recording record(Runner& runner, const std::string& confirmationPlan = "") {
  const InterruptScope scope;
  return runner.record(confirmationPlan);
}

} // namespace

int runCommand(const RunRequest& request, Format format) {
  Runner runner = prepare(request.run);
  const Recording first = record(runner);
  if (request.run.build.plain) {
    progress("a plain run records nothing; its console is in " + first.console.string());
    return first.problems.empty() ? exitClean : exitIncomplete;
  }

  AnalyzeOptions options;
  options.logs = {first.log};
  options.all = request.all;
  std::vector<std::string> problems = first.problems;
  if (const std::string plan = request.confirm ? confirmationPlan(options) : ""; !plan.empty()) {
    progress("running again, to catch the findings in the act");
    const Recording second = record(runner, plan);
    options.logs.push_back(second.log);
    for (const std::string& problem : second.problems) {
      problems.push_back("while confirming, " + problem);
    }
  }

  progress("analysing " + first.log.string());
  Report report = analyze(options);
  report.console = first.console;
  for (std::string& problem : problems) {
    report.markIncomplete(std::move(problem));
  }
  return printReport(report, format);
}

int analyzeCommand(const AnalyzeOptions& options, Format format) {
  return printReport(analyze(options), format);
}

} // namespace lockgap
