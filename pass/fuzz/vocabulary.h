#pragma once

#include "pass/common/notes.h"

#include <llvm/ADT/SetVector.h>

#include <set>

namespace lockgap::pass {

/// What some code, and the driver's functions that it calls, compare their inputs with.
class Vocabulary {
public:
  explicit Vocabulary(SourceFiles& files) : files_(files) {}

  void add(const llvm::Function& function, unsigned depth = 0);
  void add(const llvm::BasicBlock& block, unsigned depth = 0);
  /// The variables of the function, without its code.
  void addTypesOf(const llvm::Function& function);

  /// Adds `constants` and `keywords`.
  void describeIn(llvm::json::Object& description) const;
  /// Of the variables that it uses, and of what they point at. The nearest come first.
  [[nodiscard]] llvm::ArrayRef<const llvm::DIType*> types() const { return types_.getArrayRef(); }

private:
  void addConstant(const llvm::Value* value);
  void addCall(const llvm::CallBase& call, unsigned depth);
  void addType(const llvm::DIType* type);

  SourceFiles& files_;
  llvm::SmallPtrSet<const llvm::Function*, 8> visited_;
  std::set<std::int64_t> constants_;
  /// Globals that it uses. If it compares any text, theirs may be what it compares with.
  llvm::SmallSetVector<const llvm::Constant*, 8> tables_;
  bool comparesText_ = false;
  llvm::SmallSetVector<const llvm::DIType*, 8> types_;
};

/// A string literal that could be typed, or nothing.
std::optional<std::string> literalIn(const llvm::Value* value);

/// Visits a constant and all its parts, and through `pointers` levels of globals theirs too.
void forEachPart(const llvm::Constant& constant, unsigned pointers,
                 llvm::function_ref<void(const llvm::Constant&)> visit);

} // namespace lockgap::pass
