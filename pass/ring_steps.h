#pragma once

#include "pass/notes.h"

namespace lockgap::pass {

/// Gives the trait `passes_slot` to the two accesses of a ring's protocol that its barriers do not
/// cover: the write that marks a slot as ready, and the read that asks whether it is.
void markRingSteps(llvm::Function& function, std::vector<Marker>& markers);

} // namespace lockgap::pass
