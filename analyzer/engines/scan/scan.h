#pragma once

#include "analyzer/base/finding/report.h"
#include "analyzer/engines/scan/contexts.h"

namespace lockgap::scan {

/// Fields, each with a lock that a run has shown it to need. Those rules hold however few obey
/// them.
using Seeds = std::set<std::pair<std::string, std::string>>;

struct Options {
  /// A lock guards a field if it is held in more than this share of the calling contexts.
  double threshold = 0.6;
  bool all = false;
  Budget budget;
  Seeds seeds;
  /// The functions for the report's lock table.
  std::set<std::string> tabulated;
};

/// The violations of the rules that the program otherwise follows.
Report findViolations(Program& program, const Options& options);

/// Adds the accesses of this source that lack a lock which they have in `before`, and gives advice
/// to findings of any engine that have none. Returns the table of the source's own locks.
LockTable adviseFrom(Program& program, const LockTable& before, std::vector<Finding>& findings);

/// Those rules, in place of findings.
Report listRules(Program& program, const Options& options);

} // namespace lockgap::scan
