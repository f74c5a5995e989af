#pragma once

#include "pass/site_table.h"

namespace lockgap::pass {

/// Emits calls to the hooks that runtime-kmod/abi.h declares.
class Hooks {
public:
  Hooks(llvm::IRBuilder<>& builder, SiteTable& sites) : builder_(builder), sites_(sites) {}

  /// Sets the context that all the other hooks are given.
  void enter(llvm::Function& function);
  void useContext(llvm::Value* context) { context_ = context; }
  void exit();
  void noteCall(const llvm::CallBase& call);
  /// Checks a run of accesses, behind one test of the first one's credit.
  void check(llvm::ArrayRef<const Marker*> accesses);
  void announce(llvm::Value* object, llvm::Value* size);
  void apply(const knowledge::Effect& effect, Operands operands, const std::string& lockName,
             const llvm::DILocation* position);

private:
  llvm::CallInst* call(llvm::StringRef hook, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> arguments);
  void tell(llvm::StringRef hook, llvm::ArrayRef<llvm::Value*> arguments);
  llvm::Value* field(llvm::Value* base, size_t offset);
  llvm::Value* keyOf(const knowledge::Effect& effect, Operands operands);

  llvm::IRBuilder<>& builder_;
  SiteTable& sites_;
  llvm::Value* context_ = nullptr;
};

bool coreMayCall(const llvm::Function& function);

} // namespace lockgap::pass
