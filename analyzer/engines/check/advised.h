#pragma once

#include "analyzer/engines/trace/detect/run_report.h"

namespace lockgap {

/// What `scan` finds in the modules' own summaries, with what it hides by default.
std::vector<Finding> suspectsIn(const Summaries& summaries);

/// Completes a run's report from the summaries of the source that its modules carry: the advice,
/// the causes, the lock table, and what has lost a lock since a baseline recorded `before`. The
/// knowledge for its kernel must be in use.
Report advised(Recorded recorded, const LockTable& before);

} // namespace lockgap
