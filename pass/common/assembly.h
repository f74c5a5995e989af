#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

/// What the kernel's inline assembly means on each architecture.
namespace lockgap::pass {

/// An atomic operation, a bit operation, or a load or store that orders.
struct AssemblyAccess {
  llvm::Value* pointer = nullptr;
  llvm::Type* type = nullptr;
  /// What a store-release stores, else null.
  llvm::Value* stored = nullptr;
  bool writes = false;
  /// Its new value depends on the old one.
  bool updates = false;
  bool isAtomic = false;
  /// An atomic operation that returns a value.
  bool orders = false;
};

std::optional<AssemblyAccess> accessOfAssembly(const llvm::CallInst& call);

/// Whether it finds where this CPU's variables are, in a register. x86 has a global for that.
bool readsCpuOffset(const llvm::CallBase& call);

} // namespace lockgap::pass
