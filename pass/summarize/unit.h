#pragma once

#include "analyzer/base/summary/summary.h"

#include <llvm/IR/PassManager.h>

namespace lockgap::pass {

/// Takes a module as the front end made it, and leaves it unfit for compiling.
summary::Unit summarize(llvm::Module& module, llvm::FunctionAnalysisManager& analyses);

} // namespace lockgap::pass
