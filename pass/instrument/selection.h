#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// What deserves a hook in one optimised function.
struct Selection {
  /// Accesses and effects, in the order of the code, with their final names and flags.
  std::vector<Marker> markers;
  llvm::SmallVector<llvm::AllocaInst*> sharedLocals;
  std::vector<Call> calls;
};

/// Erases every marker that it does not select.
Selection selectHooks(llvm::Function& function, Notebook& notebook);

/// Tells a function's accesses from what comes between them.
class AccessMap {
public:
  explicit AccessMap(const std::vector<Marker>& markers);

  /// The index of its marker, if it is an access.
  [[nodiscard]] std::optional<size_t> accessAt(const llvm::Instruction& instruction) const;
  /// Whether the locks, the ordering or the context's state may differ after it.
  [[nodiscard]] bool separates(const llvm::Instruction& instruction) const;

private:
  llvm::DenseMap<const llvm::Instruction*, size_t> accesses_;
  llvm::SmallPtrSet<const llvm::Instruction*, 16> harmless_;
};

} // namespace lockgap::pass
