#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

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
