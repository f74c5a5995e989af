#pragma once

#include "analyzer/base/finding/report.h"
#include "analyzer/engines/scan/contexts.h"

namespace lockgap::scan {

/// Fields, each with a lock that a run has shown it to need. Those rules hold however few obey
/// them.
using Seeds = std::set<std::pair<std::string, std::string>>;

struct Options {
  /// If there is one, a lock guards a field only if more than this share of the calling contexts
  /// hold it, or the source says so.
  std::optional<double> threshold;
  bool all = false;
  /// In place of findings.
  bool listsRules = false;
  Budget budget;
  Seeds seeds;
  /// The functions for the report's lock table.
  std::set<std::string> tabulated;
};

/// The violations of the rules that the program otherwise follows, or else those rules.
Report analyse(Program& program, const Options& options);

/// Of a scan of nothing.
Report emptyReport();

/// Sorts them by harm, and keeps one of those that are the same.
void sortAndDistinguish(std::vector<Finding>& findings);

/// Adds the accesses of this source that lack a lock which they have in `before`, and gives advice
/// to findings of any engine that have none. Returns the table of the source's own locks.
LockTable adviseFrom(Program& program, const LockTable& before, std::vector<Finding>& findings);

} // namespace lockgap::scan
