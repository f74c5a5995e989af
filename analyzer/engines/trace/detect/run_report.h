#pragma once

#include "analyzer/base/finding/report.h"
#include "analyzer/engines/trace/detect/races.h"

namespace lockgap {

/// Makes one report of several logs, and keeps none of them. A race that several show is one
/// finding, with the strongest evidence.
class RunReport {
public:
  void add(const Log& log, const Trace& trace, const std::vector<Detection>& detections);
  /// `all` is whether to show the findings that are hidden by default.
  [[nodiscard]] Report finish(bool all) &&;

private:
  Report report_{.stats = {{"dropped", 0}, {"executions", 0}}};
  std::map<std::string, Finding> findings_;
};

} // namespace lockgap
