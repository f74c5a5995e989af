#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// Each number that the file's ioctl handlers tell apart, with the members of its argument and the
/// vocabulary of the code that serves it.
llvm::json::Array listIoctls(llvm::Module& module, Notebook& notebook);

} // namespace lockgap::pass
