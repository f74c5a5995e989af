#include "pass/common/hook_calls.h"

#include "pass/common/notes.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

bool isInside(const Instruction& instruction, StringRef function) {
  return anyFrame(instruction, [&](const DILocation& frame) {
    return frame.getScope()->getSubprogram()->getName() == function;
  });
}

} // namespace

CallInst* callHook(IRBuilder<>& builder, StringRef hook, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> parameters;
  for (const Value* argument : arguments)
    parameters.push_back(argument->getType());
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      hook, FunctionType::get(result, parameters, false));
  auto* function = cast<Function>(callee.getCallee());
  function->setDoesNotThrow();
  function->setDSOLocal(true);
  return builder.CreateCall(callee, arguments);
}

GlobalVariable* hookBytes(Module& module, StringRef name, size_t size) {
  auto* bytes = cast<GlobalVariable>(
      module.getOrInsertGlobal(name, ArrayType::get(Type::getInt8Ty(module.getContext()), size)));
  bytes->setDSOLocal(true);
  return bytes;
}

void emitOnlyIf(IRBuilder<>& builder, Value* notZero) {
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(builder.CreateIsNotNull(notZero), builder.GetInsertPoint(), false,
                                MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
}

bool mayBeInstrumented(const Function& function) {
  return !function.isDeclarationForLinker() && !function.hasFnAttribute(Attribute::Naked) &&
         !function.hasFnAttribute(Attribute::DisableSanitizerInstrumentation) &&
         !function.getSection().starts_with(".noinstr") &&
         !function.getSection().starts_with(".cpuidle");
}

InstructionSet userAccessRegions(Function& function) {
  InstructionSet open;
  SmallVector<const Instruction*> pending;
  for (const Instruction& instruction : instructions(function)) {
    if (isa<CallInst>(instruction) && isInside(instruction, "stac"))
      pending.push_back(&instruction);
  }
  while (!pending.empty()) {
    const Instruction* at = pending.pop_back_val();
    if ((isa<CallInst>(at) && isInside(*at, "clac")) || !open.insert(at).second)
      continue;
    if (!at->isTerminator())
      pending.push_back(at->getNextNode());
    else
      for (const BasicBlock* next : successors(at))
        pending.push_back(&next->front());
  }
  return open;
}

} // namespace lockgap::pass
