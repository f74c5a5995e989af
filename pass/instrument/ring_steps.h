#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// Gives Trait::PassesRingEntry to the two accesses of a ring's protocol that its barriers do not
/// cover: the write that marks an entry as ready, and the read that asks whether it is.
void markRingSteps(llvm::Function& function, std::vector<Marker>& markers);

} // namespace lockgap::pass
