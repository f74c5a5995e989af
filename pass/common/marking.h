#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// Turns plain local variables into values, which is all the tidying that marking needs.
void promoteLocals(llvm::Function& function);

/// The early step: leaves a marker at each access, and at each call that has a rule.
void markFunction(llvm::Function& function, Notebook& notebook);

} // namespace lockgap::pass
