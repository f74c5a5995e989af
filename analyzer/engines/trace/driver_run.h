#pragma once

#include "analyzer/engines/trace/analyze.h"
#include "analyzer/engines/trace/boot.h"
#include "analyzer/engines/trace/detect/run_report.h"

namespace lockgap {

/// One boot that looks for races, and perhaps a second that tries to witness them. Each log is read
/// once.
class DriverRun {
public:
  /// Boots for the first time. `all` is whether the findings that are hidden by default count too.
  DriverRun(BootGuest boot, bool all);

  /// Of the first boot.
  [[nodiscard]] const std::vector<Detection>& detections() const { return first_.detections; }
  /// In any boot.
  [[nodiscard]] bool ran(const std::string& function) const { return ran_.contains(function); }

  /// Boots again, if there is anything to witness among the detections and the suspects.
  void confirm(const std::vector<Finding>& suspects = {});
  [[nodiscard]] Recorded finish() &&;

private:
  AnalyzedLog bootAndAnalyze(const std::string& plan);
  void add(const AnalyzedLog& analyzed);

  BootGuest boot_;
  bool all_;
  /// What happened in the guests, apart from races.
  Report guest_;
  RunReport races_;
  std::set<std::string> ran_;
  /// Last, as making it uses the others.
  AnalyzedLog first_;
};

} // namespace lockgap
