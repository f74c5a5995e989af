// The commands that end in a report of races.

#include "analyzer/cli/commands.h"
#include "analyzer/report/render.h"
#include "analyzer/support/interrupt.h"
#include "analyzer/support/progress.h"

#include <iostream>

namespace lockgap {
namespace {

bool wantsColour() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

int print(const Report& report, Format format) {
  if (format == Format::Json) {
    writeJson(std::cout, report);
  } else {
    writeText(std::cout, report, wantsColour());
  }
  return report.exitStatus();
}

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
  return print(report, format);
}

int analyzeCommand(const AnalyzeOptions& options, Format format) {
  return print(analyze(options), format);
}

} // namespace lockgap
