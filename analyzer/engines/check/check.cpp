#include "analyzer/engines/check/check.h"

#include "analyzer/engines/trace/driver_run.h"

namespace lockgap {

Report check(const BootGuest& boot, const ScanSource& scan, bool all) {
  DriverRun run(boot, all);
  scan::Seeds seeds;
  for (const auto& [finding, sitePairs] : run.detections()) {
    if (finding.hidden == Hidden::No && finding.benignReason.empty())
      seeds.emplace(finding.variable, finding.missingLock);
  }
  Report scanned = scan(seeds);

  run.confirm(scanned.findings);
  for (Finding& finding : scanned.findings)
    finding.codeRan = run.ran(finding.accesses[0].place().function);
  Report report = std::move(run).finish();
  report.merge(std::move(scanned));
  return report;
}

} // namespace lockgap
