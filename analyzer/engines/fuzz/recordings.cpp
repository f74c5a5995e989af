#include "analyzer/engines/fuzz/recordings.h"

namespace lockgap::fuzz {

void Recordings::add(const std::filesystem::path& log, RunReport& races) {
  const AnalyzedLog analyzed(log);
  hasDriverWorked_ |= driverDidSomething(analyzed.trace);
  races.add(analyzed.log, analyzed.trace, analyzed.detections);
  for (const auto& [finding, sitePairs] : analyzed.detections)
    sites_[{finding.id(), finding.hidden}].insert(sitePairs.begin(), sitePairs.end());
}

void Recordings::catchUp(const std::vector<Boot>& boots) {
  for (; seen_ < boots.size(); ++seen_) {
    const Boot& boot = boots[seen_];
    boot.addTo(guests_);
    if (seen_ == 0)
      guests_.console = boot.console;
    add(boot.log, races_);
  }
}

Recorded Recordings::soFar(bool all, const std::filesystem::path& openLog) {
  RunReport races = races_;
  if (!openLog.empty())
    add(openLog, races);
  Recorded recorded = std::move(races).finish(all);
  // One guest may have had no time to do anything.
  if (hasDriverWorked_)
    std::erase(recorded.report.incompleteBecause, driverDidNothing);
  recorded.report.merge(guests_);
  return recorded;
}

std::set<SitePair> Recordings::sitesOf(const Finding& finding) const {
  const auto found = sites_.find({finding.id(), finding.hidden});
  return found == sites_.end() ? std::set<SitePair>() : found->second;
}

} // namespace lockgap::fuzz
