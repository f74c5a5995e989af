#pragma once

#include "analyzer/base/finding/report.h"
#include "analyzer/engines/trace/detect/coverage.h"
#include "analyzer/engines/trace/detect/races.h"

namespace lockgap {

inline constexpr const char* driverDidNothing =
    "the driver did nothing but load and unload: it needs a device or a workload";

/// A report whose findings have no advice yet, with what it takes to give that.
struct Recorded {
  Report report;
  Summaries summaries;
  SourceVersions sources;
  /// Every access that has a hook. The report's lock table has only those that ran.
  std::set<LockTable::Key> sites;
  /// See linesOf().
  std::map<Frame, bool> lines;
};

/// Makes one report of several logs, and keeps none of them. A race that several show is one
/// finding, with the strongest evidence.
class RunReport {
public:
  void add(const Log& log, const Trace& trace, const std::vector<Detection>& detections);
  /// `all` is whether to show the findings that are hidden by default.
  [[nodiscard]] Recorded finish(bool all) &&;

private:
  Report report_{.stats = {{"dropped", 0}, {"executions", 0}}};
  std::map<std::string, Finding> findings_;
  SitesRun sitesRun_;
  Recorded recorded_;
};

} // namespace lockgap
