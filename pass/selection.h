#pragma once

#include "pass/notes.h"

namespace lockgap::pass {

/// After each round of inlining, so that locals which stay private can still become registers.
bool dropPrivateLocalMarkers(llvm::Function& function, const Notebook& notebook);

/// What deserves a hook in one optimised function.
struct Selection {
  /// Accesses and effects, in the order of the code, with their final names and flags.
  std::vector<Marker> markers;
  llvm::SmallVector<llvm::AllocaInst*> sharedLocals;
  llvm::SmallVector<llvm::CallBase*> calls;
};

/// Erases every marker that it does not select.
Selection selectHooks(llvm::Function& function, Notebook& notebook);

/// Whether the locks, the ordering or the context's state may differ after it.
bool separatesAccesses(const llvm::Instruction& instruction);

} // namespace lockgap::pass
