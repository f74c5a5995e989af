#pragma once

#include "analyzer/base/finding/report.h"
#include "analyzer/engines/trace/detect/run_report.h"

#include <filesystem>
#include <vector>

namespace lockgap {

struct AnalyzeOptions {
  std::vector<std::filesystem::path> logs;
  /// .ko files, or folders that hold them.
  std::vector<std::filesystem::path> modules;
  bool all = false;
};

/// Nothing unless the file is still what was compiled.
std::string compiledSource(const SourceVersions& sources, const std::string& name);

/// A log that has been read, joined with its modules' site tables, and searched for races.
struct AnalyzedLog {
  explicit AnalyzedLog(const std::filesystem::path& file,
                       const std::vector<std::filesystem::path>& modules = {});

  Log log;
  Trace trace;
  std::vector<Detection> detections;
};

Recorded analyze(const AnalyzeOptions& options);

} // namespace lockgap
