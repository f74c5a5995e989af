#pragma once

#include "analyzer/base/finding/report.h"

#include <filesystem>
#include <functional>
#include <vector>

namespace lockgap {

/// What one boot of a guest left behind.
struct Boot {
  /// Empty for a plain run.
  std::filesystem::path log;
  std::filesystem::path console;
  /// Why the log may not tell the whole story.
  std::vector<std::string> problems;
  /// Worth knowing, but no gap in the log.
  std::vector<std::string> notes;
  std::vector<Crash> crashes;

  /// Adds the last three. The problems and the notes begin with `prefix`.
  void addTo(Report& report, const std::string& prefix = "") const;
};

/// Runs the driver once more. The confirmation plan, unless it is empty, is handed to the runtime
/// before the driver loads.
using BootGuest = std::function<Boot(const std::string& confirmationPlan)>;

} // namespace lockgap
