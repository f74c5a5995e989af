#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// What deserves a hook in one optimised function.
struct Selection {
  /// Accesses and effects, in the order of the code, with their final names and flags.
  std::vector<Marker> markers;
  llvm::SmallVector<llvm::AllocaInst*> sharedLocals;
  std::vector<Call> calls;
};

/// Erases every marker that it does not select.
Selection selectHooks(llvm::Function& function, Notebook& notebook);

} // namespace lockgap::pass
