#pragma once

#include "analyzer/base/finding/report.h"
#include "analyzer/engines/explore/search/happens_before.h"

namespace lockgap::explore {

struct Options {
  /// The program, and its arguments.
  std::vector<std::string> command;
  /// TSO, or for a replay the schedule's, if there is none.
  std::optional<Model> model;
  bool keepsGoing = false;
  bool racesAreFindings = false;
  std::vector<std::string> libraries;
  Equivalence equivalence = Equivalence::Observed;
  /// In each thread.
  unsigned spuriousWakeUps = 1;
  /// 0 for one on each core.
  unsigned jobs = 0;
  unsigned seconds = 600;
  std::optional<std::uint64_t> executions;
  std::optional<unsigned> preemptions;
  /// A schedule to repeat, in place of a search.
  std::filesystem::path replay;
  /// Where the first failure's schedule goes, if not into the cache.
  std::filesystem::path schedule;
};

Report explore(Options options);

} // namespace lockgap::explore
