#pragma once

#include "analyzer/base/summary/traits.h"

#include <llvm/IR/Instructions.h>

namespace lockgap::pass {

Traits traitsOfStore(const llvm::StoreInst& store);

/// The load of the old value, if `store` is the end of something like `x += n`.
const llvm::LoadInst* loadUpdatedBy(const llvm::StoreInst& store);

/// Whether it is the end of `x--` or `x -= n`.
bool lowersCount(const llvm::StoreInst& store);
bool raisesCountByOne(const llvm::StoreInst& store);
bool isComparedWithZero(const llvm::LoadInst& load);

} // namespace lockgap::pass
