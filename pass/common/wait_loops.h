#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

namespace lockgap::pass {

/// Finds the extent of each wait_event(). All of a macro's instructions have the source position at
/// which it was used, and that is the position of the call that ends the wait.
class WaitLoops {
public:
  explicit WaitLoops(llvm::Function& function);

  /// Such a condition is read without a lock on purpose, and again after each wake-up.
  [[nodiscard]] bool isInCondition(const llvm::Instruction& instruction) const;
  /// Points `builder` past the macro around `finish`, where a wait that never slept arrives too.
  /// Returns the wait queue's address as it can be had there.
  static llvm::Value* moveToEnd(llvm::CallInst& finish, const llvm::DominatorTree& dominators,
                                llvm::IRBuilder<>& builder);

private:
  llvm::SmallPtrSet<const llvm::DILocation*, 4> positions_;
};

} // namespace lockgap::pass
