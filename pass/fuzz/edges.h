#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include <vector>

namespace lockgap::pass {

/// Has the driver tell the search which way each branch went, and what it compared. The places are
/// chosen before the other hooks bring branches of their own, and instrumented after.
class Edges {
public:
  explicit Edges(llvm::Module& module);

  void instrument();

private:
  struct Place {
    /// A block that is entered, or a test that says more than its branch does.
    llvm::WeakVH value;
    std::uint32_t edge = 0;
  };

  void choosePlaces(llvm::Function& function);
  void markEdge(const Place& place);
  void reportOperands(llvm::Instruction& comparison);

  llvm::Module& module_;
  std::vector<Place> places_;
  std::vector<llvm::WeakVH> comparisons_;
};

} // namespace lockgap::pass
