// The commands that record a driver, or read what was recorded.

#include "analyzer/cli/commands.h"
#include "analyzer/detect/confirmation.h"
#include "analyzer/detect/coverage.h"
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

/// What the boots of one command have shown. Each log is read once.
class Boots {
public:
  explicit Boots(Runner& runner) : runner_(runner), first_(analyzed(record(runner), "")) {
    take(first_);
  }

  [[nodiscard]] const std::vector<Detection>& detections() const { return first_.detections; }
  [[nodiscard]] bool ran(const std::string& function) const { return ran_.contains(function); }

  /// Boots again, if there is anything to witness.
  void confirm(bool all, const std::vector<Finding>& suspects = {}) {
    const std::string plan = confirmationPlan(first_.trace, first_.detections, all, suspects);
    if (plan.empty())
      return;
    progress("running again, to catch the findings in the act");
    take(analyzed(record(runner_, plan), "while confirming, "));
  }

  Report finish(bool all) && {
    Report report = std::move(races_).finish(all);
    report.merge(std::move(guest_));
    return report;
  }

private:
  AnalyzedLog analyzed(const Recording& recording, const std::string& prefix) {
    for (const std::string& problem : recording.problems)
      guest_.markIncomplete(prefix + problem);
    for (const std::string& note : recording.notes)
      guest_.notes.push_back(prefix + note);
    for (const Crash& crash : recording.crashes)
      guest_.addCrash(crash);
    if (guest_.console.empty())
      guest_.console = recording.console;
    progress("analysing " + recording.log.string());
    return AnalyzedLog(recording.log);
  }

  void take(const AnalyzedLog& log) {
    races_.add(log);
    ran_.merge(functionsThatRan(log.trace));
  }

  Runner& runner_;
  /// What happened in the guests, apart from races.
  Report guest_;
  RunReport races_;
  std::set<std::string> ran_;
  AnalyzedLog first_;
};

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
  if (request.run.build.plain) {
    const Recording recording = record(runner);
    progress("a plain run records nothing; its console is in " + recording.console.string());
    return recording.problems.empty() ? exitClean : exitIncomplete;
  }
  Boots boots(runner);
  if (request.confirm)
    boots.confirm(request.all);
  return printReport(std::move(boots).finish(request.all), output);
}

int checkCommand(const RunRequest& request, double threshold, const Output& output) {
  Runner runner = prepare(request.run);
  Boots boots(runner);

  ScanRequest scan = sourcesOf(request.run);
  scan.all = request.all;
  scan.threshold = threshold;
  for (const auto& [finding, sitePairs] : boots.detections()) {
    if (finding.hidden == Hidden::No && finding.benignReason.empty())
      scan.seeds.emplace(finding.variable, finding.missingLock);
  }
  Report scanned = scanReport(scan);

  boots.confirm(request.all, scanned.findings);
  for (Finding& finding : scanned.findings)
    finding.codeRan = boots.ran(finding.accesses[0].place().function);
  Report report = std::move(boots).finish(request.all);
  report.merge(std::move(scanned));
  return printReport(std::move(report), output);
}

int analyzeCommand(const AnalyzeOptions& options, const Output& output) {
  return printReport(analyze(options), output);
}

} // namespace lockgap
