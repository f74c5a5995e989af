#pragma once

#include "pass/common/debug_types.h"

#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

namespace lockgap::pass {

/// Names `extent` behind `pointer`. Only before optimisation, while addresses still have types.
Field fieldBehind(const DebugTypes& types, const llvm::Value* pointer, Extent extent,
                  const llvm::DataLayout& layout);

Field fieldOfGlobal(const DebugTypes& types, const llvm::GlobalVariable& global, Extent extent);

/// For a part of an `extern` struct whose members have no names here. The file that defines it has.
std::string nameOfBytes(const llvm::GlobalVariable& global, std::uint64_t offset);

Field lockBehind(const DebugTypes& types, const llvm::Value* pointer,
                 const llvm::DataLayout& layout);

/// For each named struct that the address was computed in, the innermost first: its member there.
llvm::SmallVector<Field> membersAround(const DebugTypes& types, const llvm::Value* pointer,
                                       const llvm::DataLayout& layout);

/// Whether a number of bytes known only at run time was added to a member's address, as when a
/// table has the offsets of counters. The name then says only where the sum began.
bool isAtUnknownOffset(const llvm::Value* pointer);

/// The bits of its memory that a load or store is for: fewer than all if it is a bit-field's.
Extent bitsUsedBy(const llvm::Instruction& access);

} // namespace lockgap::pass
