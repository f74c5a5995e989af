#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// Erases the accesses, acquires and fetches that repeat an earlier one with nothing in between.
void eraseRepeats(llvm::Function& function, std::vector<Marker>& markers, SourceFiles& files);

} // namespace lockgap::pass
