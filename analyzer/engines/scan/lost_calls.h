#pragma once

#include "analyzer/base/finding/triage.h"
#include "analyzer/engines/scan/contexts.h"

namespace lockgap::scan {

/// The calls out of the scanned code that a function made under a lock before, and now does not.
/// Nothing is known of what they touch, so each counts as a write of what it is given.
std::vector<UntriagedRace> findCallsThatLostLocks(const Contexts& before, const Contexts& after);

} // namespace lockgap::scan
