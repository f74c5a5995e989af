#pragma once

#include "analyzer/finding/report.h"
#include "analyzer/scan/contexts.h"

namespace lockgap::scan {

struct Options {
  /// A lock guards a field if it is held in more than this share of the calling contexts.
  double threshold = 0.6;
  bool all = false;
  Budget budget;
  /// Fields, each with a lock that a run has shown it to need. Those rules hold however few obey
  /// them.
  std::set<std::pair<std::string, std::string>> seeds;
};

/// The breaches of the rules that the program otherwise follows.
Report findBreaches(Program& program, const Options& options);

/// Those rules, in place of findings.
Report listRules(Program& program, const Options& options);

} // namespace lockgap::scan
