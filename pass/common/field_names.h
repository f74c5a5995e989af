#pragma once

#include "pass/common/debug_types.h"

#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

namespace lockgap::pass {

/// Names `extent` behind `pointer`. Only before optimisation, while addresses still have types.
Field fieldBehind(const DebugTypes& types, const llvm::Value* pointer, Extent extent,
                  const llvm::DataLayout& layout);

Field fieldOfGlobal(const DebugTypes& types, const llvm::GlobalVariable& global, Extent extent);

/// The bits of its memory that a load or store is for: fewer than all if it is a bit-field's.
Extent bitsUsedBy(const llvm::Instruction& access);

} // namespace lockgap::pass
