#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// What the file takes from user space: its ioctls and attributes, and all that it compares with.
/// docs/formats.md describes the result. The callbacks must have been noted.
llvm::json::Object listInputs(llvm::Module& module, Notebook& notebook);

} // namespace lockgap::pass
