#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// Finds the fields that hold a state rather than a quantity: this file sets them to constants or
/// changes their bits, and never does arithmetic on them.
void noteStateFlags(const llvm::Module& module, Notebook& notebook);

} // namespace lockgap::pass
