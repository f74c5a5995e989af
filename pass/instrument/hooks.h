#pragma once

#include "pass/instrument/site_table.h"

namespace lockgap::pass {

/// Emits calls to the hooks that runtime-kmod/abi.h declares.
class Hooks {
public:
  Hooks(llvm::IRBuilder<>& builder, SiteTable& sites) : builder_(builder), sites_(sites) {}

  /// Sets the context that all the other hooks are given.
  void enter(llvm::Function& function);
  /// The same for a callback model, whose locks are the core's.
  void enterModel(llvm::Function& model);
  void exit(const llvm::Function& function);
  /// After the last hook of a function, once its markers are gone.
  void finish(llvm::Function& function);
  void noteCall(const Call& call);
  void count(size_t accesses);
  /// Checks a run of accesses, behind one test of the first one's gate.
  void check(llvm::ArrayRef<const Marker*> accesses);
  void announce(llvm::Value* object, llvm::Value* size);
  /// With no `position` it is something that the core does around a callback.
  void apply(const Note& note, Operands operands, const llvm::DILocation* position);

private:
  void tell(llvm::StringRef hook, llvm::ArrayRef<llvm::Value*> arguments);
  llvm::Value* field(llvm::Value* base, size_t offset);
  llvm::Value* byteAt(llvm::Value* base, size_t offset);
  llvm::Value* matches(llvm::Constant* site, size_t maskOffset);
  llvm::Value* reachesWindow(llvm::Constant* site, llvm::ArrayRef<const Marker*> accesses);
  void applyOrdering(knowledge::Verb verb, llvm::Value* key);
  void setFlagBit(std::uint64_t nameKey, bool writes);
  llvm::Value* publishedMark(llvm::StringRef name);
  void applyEvent(const Note& note, Operands operands);
  llvm::Value* keyOf(const knowledge::Effect& effect, Operands operands);

  llvm::IRBuilder<>& builder_;
  SiteTable& sites_;
  llvm::Value* context_ = nullptr;
  llvm::AllocaInst* signature_ = nullptr;
  bool isInModel_ = false;
};

bool coreMayCall(const llvm::Function& function);

} // namespace lockgap::pass
