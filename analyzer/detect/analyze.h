#pragma once

#include "analyzer/finding/report.h"

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace lockgap {

struct AnalyzeOptions {
  std::vector<std::filesystem::path> logs;
  /// .ko files, or folders that hold them.
  std::vector<std::filesystem::path> modules;
  bool all = false;
};

/// A race that several logs show is one finding, with the strongest evidence.
Report analyze(const AnalyzeOptions& options);

/// What to write to the runtime's `confirm` file so that a second run, with the same modules loaded
/// in the same order, tries to witness the first log's findings, and those of the suspects whose
/// two sides both ran. Empty if there are none.
std::string confirmationPlan(const AnalyzeOptions& options,
                             const std::vector<Finding>& suspects = {});

std::set<std::string> functionsThatRan(const AnalyzeOptions& options);

} // namespace lockgap
