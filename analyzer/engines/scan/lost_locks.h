#pragma once

#include "analyzer/base/finding/lock_table.h"
#include "analyzer/engines/scan/field_uses.h"

namespace lockgap::scan {

/// The accesses that held a lock in one revision and lack it in the next. The old revision is their
/// rule, so they need no threshold. Both must follow every field.
std::vector<UntriagedRace> findLostLocks(const Contexts& before, const Contexts& after);

/// The same, if all that is left of the old revision is its table. `today` is that of `after`.
std::vector<UntriagedRace> findLostLocks(const LockTable& before, const LockTable& today,
                                         const Contexts& after);

} // namespace lockgap::scan
