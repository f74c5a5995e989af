#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// Accesses with no call between them, which share their locks and their place in the ordering.
struct Run {
  llvm::SmallVector<const Marker*> accesses;
  /// What it adds to the count of accesses. Of runs that always come together, the first adds all.
  size_t counted = 0;
};

std::vector<Run> runsOfAccesses(llvm::Function& function, const std::vector<Marker>& markers);

} // namespace lockgap::pass
