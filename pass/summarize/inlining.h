#pragma once

#include "pass/common/notes.h"

#include <llvm/IR/PassManager.h>

namespace lockgap::pass {

bool allocates(const llvm::Function& function);

/// Marks a function, expands the kernel's inline functions in it, and folds what is then constant.
/// It does no more, so that the code keeps the shape that it has in the source.
class Expander {
public:
  Expander(Notebook& notebook, llvm::FunctionAnalysisManager& analyses)
      : notebook_(notebook), analyses_(analyses) {}

  void expand(llvm::Function& function);

private:
  [[nodiscard]] bool staysCall(const llvm::Function& function) const;
  void splitLocals(llvm::Function& function);

  Notebook& notebook_;
  llvm::FunctionAnalysisManager& analyses_;
  /// False for a function that stays a call, or is being expanded just now.
  llvm::DenseMap<const llvm::Function*, bool> mayInline_;
};

} // namespace lockgap::pass
