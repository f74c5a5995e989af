#include "analyzer/engines/check/check.h"

#include "analyzer/engines/check/advised.h"
#include "analyzer/engines/trace/driver_run.h"

namespace lockgap {
namespace {

void keepWhatWorsened(const scan::Change& change, Report& report) {
  report.stats["unchanged"] += std::erase_if(report.findings, [&](const Finding& finding) {
    return !change.hasWorsened(finding.accesses[0]) && !change.hasWorsened(finding.accesses[1]);
  });
}

} // namespace

Report check(const BootGuest& boot, const ScanSource& scan, bool all, const LockTable& before) {
  DriverRun run(boot, all);
  scan::Seeds seeds;
  for (const auto& [finding, sitePairs] : run.detections()) {
    if (finding.hidden == Hidden::No && finding.severity != Severity::Benign)
      seeds.emplace(finding.variable, finding.missingLock);
  }
  scan::Revised scanned = scan(seeds);

  run.confirm(scanned.report.findings);
  for (Finding& finding : scanned.report.findings)
    finding.codeRan = run.ran(finding.accesses[0].place().function);
  Recorded recorded = std::move(run).finish();
  if (std::optional<Comparison>& since = scanned.report.since) {
    keepWhatWorsened(scanned.change, recorded.report);
    std::ranges::copy_if(scanned.changedLines, std::back_inserter(since->neverRan),
                         [&](const Frame& line) {
                           const auto known = recorded.lines.find(line);
                           return known != recorded.lines.end() && !known->second;
                         });
  }
  Report report = advised(std::move(recorded), before);
  // The run's names for them are the more exact.
  scanned.report.target.clear();
  scanned.report.kernel.clear();
  report.merge(std::move(scanned.report));
  return report;
}

} // namespace lockgap
