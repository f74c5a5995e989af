#pragma once

#include "workloads/vm/supervisor.h"

namespace lockgap {

struct Diagnosis {
  /// What went wrong, though the log is still worth analysing.
  std::vector<std::string> problems;
  /// The part of the console that shows it.
  std::string consoleExcerpt;
};

/// Throws Error if the guest never got as far as running the driver.
Diagnosis diagnose(const GuestOutcome& outcome, const Machine& machine);

} // namespace lockgap
