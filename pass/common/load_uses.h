#pragma once

#include "analyzer/base/summary/traits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

namespace lockgap::pass {

/// What the code does with the values that one function loads, which decides how much a race on
/// them matters. It must be made before the function is marked.
class LoadUses {
public:
  LoadUses(const llvm::Function& function, const llvm::DominatorTree& dominators);

  /// Through the helpers and the callers that the file has.
  [[nodiscard]] Traits of(const llvm::LoadInst& load) const { return traits_.lookup(&load); }
  /// What it stores, and how that depends on a read of the same place.
  [[nodiscard]] Traits of(const llvm::StoreInst& store) const;

private:
  using Branches = llvm::SmallVector<const llvm::Instruction*, 2>;

  [[nodiscard]] bool controls(const llvm::Instruction& branch,
                              const llvm::Instruction& other) const;
  /// Its place in a walk of the dominator tree.
  [[nodiscard]] unsigned numberOf(const llvm::BasicBlock& block) const;
  /// Of instructions that are sorted by that number: those on each side of the branch.
  template <typename Kind>
  llvm::SmallVector<llvm::ArrayRef<const Kind*>, 2>
  controlledBy(const llvm::Instruction& branch, llvm::ArrayRef<const Kind*> sorted) const;
  void noteWhatItControls(const llvm::LoadInst& load, const Branches& branches);
  [[nodiscard]] bool isWrittenBetween(const llvm::LoadInst& first,
                                      const llvm::LoadInst& second) const;
  void noteRefetches(llvm::ArrayRef<const llvm::LoadInst*> ofOnePlace);

  const llvm::DominatorTree& dominators_;
  llvm::LoopInfo loops_;
  llvm::SmallVector<const llvm::StoreInst*> sharedStores_;
  llvm::SmallVector<const llvm::CallBase*> calls_;
  llvm::DenseMap<const llvm::LoadInst*, Traits> traits_;
  /// Those in its own function that each value decides.
  llvm::DenseMap<const llvm::LoadInst*, Branches> branches_;
  llvm::SmallPtrSet<const llvm::StoreInst*, 16> rewrites_;
  llvm::SmallPtrSet<const llvm::StoreInst*, 16> testedFirst_;
  /// The loads whose values do harm if they are not what a check found.
  llvm::SmallPtrSet<const llvm::LoadInst*, 16> trusted_;
};

} // namespace lockgap::pass
