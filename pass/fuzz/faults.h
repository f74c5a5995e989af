#pragma once

#include "pass/common/source_files.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>

namespace lockgap::pass {

/// Lets the runtime fail each of the driver's calls that a rule says may fail. Returns the names of
/// those fault points.
llvm::json::Array addFaults(llvm::Module& module, SourceFiles& files);

} // namespace lockgap::pass
