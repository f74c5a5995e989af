#pragma once

#include <llvm/IR/Module.h>

namespace lockgap::pass {

/// Loads the rules for the kernel that the file is compiled against. A mistake in them ends the
/// compiler.
void useKnowledgeFor(const llvm::Module& module);

} // namespace lockgap::pass
