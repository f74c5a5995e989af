#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// Sorts fields by what this file stores in them. A state flag is set to constants or has its bits
/// changed, and never sees arithmetic. A busy flag is a state flag that one function tests and then
/// sets. A count is lowered somewhere. A count of users is one that a function tests for zero and
/// then raises. For cursors see cursors.h.
void noteFieldRoles(const llvm::Module& module, Notebook& notebook);

} // namespace lockgap::pass
