#pragma once

#include "analyzer/detect/races.h"
#include "analyzer/finding/report.h"

#include <filesystem>
#include <vector>

namespace lockgap {

struct AnalyzeOptions {
  std::vector<std::filesystem::path> logs;
  /// .ko files, or folders that hold them.
  std::vector<std::filesystem::path> modules;
  bool all = false;
};

/// A log that has been read, joined with its modules' site tables, and searched for races.
struct AnalyzedLog {
  explicit AnalyzedLog(std::filesystem::path file,
                       const std::vector<std::filesystem::path>& modules = {});

  std::filesystem::path path;
  Log log;
  Trace trace;
  std::vector<Detection> detections;
};

/// Makes one report of several logs, and keeps none of them. A race that several show is one
/// finding, with the strongest evidence.
class RunReport {
public:
  void add(const AnalyzedLog& analyzed);
  /// `all` is whether to show the findings that are hidden by default.
  [[nodiscard]] Report finish(bool all) &&;

private:
  Report report_{.stats = {{"dropped", 0}, {"executions", 0}}};
  std::map<std::string, Finding> findings_;
};

Report analyze(const AnalyzeOptions& options);

} // namespace lockgap
