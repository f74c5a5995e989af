#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IRBuilder.h>

/// The name of a hook, which the compiler checks against the ABI header.
#define LOCKGAP_HOOK(hook) (static_cast<void>(decltype(&(hook)){}), #hook)

namespace lockgap::pass {

llvm::CallInst* callHook(llvm::IRBuilder<>& builder, llvm::StringRef hook, llvm::Type* result,
                         llvm::ArrayRef<llvm::Value*> arguments);
/// An array of bytes that the runtime exports.
llvm::GlobalVariable* hookBytes(llvm::Module& module, llvm::StringRef name, size_t size);
/// What is emitted next goes on a cold branch.
void emitOnlyIf(llvm::IRBuilder<>& builder, llvm::Value* notZero);

bool mayBeInstrumented(const llvm::Function& function);

using InstructionSet = llvm::SmallPtrSet<const llvm::Instruction*, 16>;
/// objtool allows no calls between user_access_begin() and user_access_end().
InstructionSet userAccessRegions(llvm::Function& function);

} // namespace lockgap::pass
