#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// Finds where the file hands its functions to the kernel: in initialisers, by assignment, as
/// arguments, and as the module's init and exit.
void noteBindings(llvm::Module& module, Notebook& notebook);

} // namespace lockgap::pass
