// The commands that record a driver, or read what was recorded.

#include "analyzer/cli/commands.h"
#include "analyzer/support/files.h"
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

/// Runs once more if there is anything to witness, and analyses all that was recorded.
Report conclude(Runner& runner, const Recording& first, AnalyzeOptions& options,
                const std::string& plan) {
  std::vector<std::string> problems = first.problems;
  if (!plan.empty()) {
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
  return report;
}

ScanRequest sourcesOf(const RunOptions& options) {
  const Target target = findTarget(options.target, options.profile);
  if (!target.directory.empty()) {
    return {.paths = {target.directory}, .kernel = options.kernel};
  }
  ScanRequest request{.tree = kernelSource(findKernel(options.kernel))};
  for (const std::string& pattern : target.profile.sources) {
    for (const std::filesystem::path& match : matchingPaths(request.tree, pattern)) {
      if (match.extension() == ".c" || is_directory(match)) {
        request.paths.push_back(match.lexically_relative(request.tree));
      }
    }
  }
  return request;
}

} // namespace

int runCommand(const RunRequest& request, const Output& output) {
  Runner runner = prepare(request.run);
  const Recording first = record(runner);
  if (request.run.build.plain) {
    progress("a plain run records nothing; its console is in " + first.console.string());
    return first.problems.empty() ? exitClean : exitIncomplete;
  }
  AnalyzeOptions options{.logs = {first.log}, .all = request.all};
  const std::string plan = request.confirm ? confirmationPlan(options) : "";
  return printReport(conclude(runner, first, options, plan), output);
}

int checkCommand(const RunRequest& request, double threshold, const Output& output) {
  Runner runner = prepare(request.run);
  const Recording first = record(runner);
  AnalyzeOptions options{.logs = {first.log}, .all = request.all};

  ScanRequest scan = sourcesOf(request.run);
  scan.all = request.all;
  scan.threshold = threshold;
  for (const Finding& finding : analyze(options).findings) {
    if (finding.hidden == Hidden::No && finding.benignReason.empty()) {
      scan.seeds.emplace(finding.variable, finding.missingLock);
    }
  }
  Report scanned = scanReport(scan);

  const std::string plan = confirmationPlan(options, scanned.findings);
  Report report = conclude(runner, first, options, plan);
  const std::set<std::string> ran = functionsThatRan(options);
  for (Finding& finding : scanned.findings) {
    finding.codeRan = ran.contains(finding.accesses[0].place().function);
  }
  report.merge(std::move(scanned));
  return printReport(std::move(report), output);
}

int analyzeCommand(const AnalyzeOptions& options, const Output& output) {
  return printReport(analyze(options), output);
}

} // namespace lockgap
