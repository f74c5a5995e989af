#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// The late step: turns the markers that survived optimisation into hooks.
void lowerModule(llvm::Module& module, Notebook& notebook);

} // namespace lockgap::pass
