#pragma once

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/base/summary/traits.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lockgap::pass {

/// All that is done with one value which was read.
struct Flow {
  Traits traits;
  /// Those in its own function that it decides.
  llvm::SmallVector<const llvm::Instruction*, 2> branches;
  /// The stores that put something made of it back in its place.
  llvm::SmallVector<const llvm::StoreInst*, 1> rewrites;
  bool divides = false;
};

enum class Reach : std::uint8_t {
  Function,
  /// Through the helpers and the callers that the file has.
  File,
};

Flow flowOf(const llvm::LoadInst& load, Reach reach);
/// Of what memcpy() reads. It can be followed only into a local variable.
Flow flowOf(const llvm::MemTransferInst& copy);

/// The same for addresses that are computed alike, as `a->b->c` is each time that it is written.
llvm::hash_code placeKey(const llvm::Value* pointer);

bool calls(const llvm::CallBase& call, const knowledge::Names& functions);

} // namespace lockgap::pass
