#pragma once

#include "analyzer/project/baseline.h"
#include "analyzer/project/suppression.h"

namespace lockgap {

/// What a project has decided about its findings.
struct Review {
  std::vector<Suppression> suppressions;
  std::optional<Baseline> baseline;
  /// The baseline to add the report's findings to, and the entries of `baseline`.
  std::filesystem::path newBaseline;
  /// The share of each module's functions, in percent, that must have run.
  unsigned minCoverage = 0;
  bool failsOnlyOnHarm = false;

  /// Takes out and counts what is suppressed or in the baseline, and makes a thin run incomplete.
  /// Returns a warning for each suppression that covers nothing.
  std::vector<std::string> applyTo(Report& report) const;
};

} // namespace lockgap
