#include "analyzer/engines/trace/driver_run.h"

#include "analyzer/base/support/progress.h"
#include "analyzer/engines/trace/detect/confirmation.h"
#include "analyzer/engines/trace/detect/coverage.h"

namespace lockgap {

DriverRun::DriverRun(BootGuest boot, bool all)
    : boot_(std::move(boot)), all_(all), first_(bootAndAnalyze("")) {
  add(first_);
}

void DriverRun::confirm(const std::vector<Finding>& suspects) {
  const std::string plan = confirmationPlan(first_.trace, first_.detections, all_, suspects);
  if (plan.empty())
    return;
  progress("running again, to settle what had too few chances");
  add(bootAndAnalyze(plan));
}

Recorded DriverRun::finish() && {
  Recorded recorded = std::move(races_).finish(all_);
  recorded.report.merge(std::move(guest_));
  return recorded;
}

AnalyzedLog DriverRun::bootAndAnalyze(const std::string& plan) {
  const Boot boot = boot_(plan);
  boot.addTo(guest_, plan.empty() ? "" : "while confirming, ");
  if (plan.empty())
    guest_.console = boot.console;
  progress("analysing " + boot.log.string());
  return AnalyzedLog(boot.log);
}

void DriverRun::add(const AnalyzedLog& analyzed) {
  races_.add(analyzed.log, analyzed.trace, analyzed.detections);
  ran_.merge(functionsThatRan(analyzed.trace));
}

} // namespace lockgap
