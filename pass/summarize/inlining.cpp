#include "pass/summarize/inlining.h"

#include "pass/common/marking.h"
#include "pass/common/private_locals.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

bool failsToBuild(const BasicBlock& block) {
  return any_of(block, [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call != nullptr && call->hasFnAttr("dontcall-error");
  });
}

/// The file compiles, so its BUILD_BUG_ON()s hold, even those that only the optimiser can prove.
void trustBuildChecks(Function& function) {
  for (BasicBlock& block : function) {
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (branch == nullptr || !branch->isConditional())
      continue;
    for (const unsigned side : {0U, 1U}) {
      if (failsToBuild(*branch->getSuccessor(side)))
        branch->setCondition(ConstantInt::getBool(block.getContext(), side == 1));
    }
  }
}

Value* simplified(Instruction& instruction) {
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
    if (intrinsic->getIntrinsicID() == Intrinsic::is_constant)
      return ConstantInt::getBool(instruction.getType(),
                                  isa<ConstantData>(intrinsic->getArgOperand(0)));
    if (intrinsic->getIntrinsicID() == Intrinsic::expect)
      return intrinsic->getArgOperand(0);
  }
  // An address keeps its steps, which say what struct it is in.
  if (isa<GetElementPtrInst>(instruction))
    return nullptr;
  return simplifyInstruction(&instruction, instruction.getDataLayout());
}

void fold(Function& function) {
  for (BasicBlock& block : function) {
    for (Instruction& instruction : make_early_inc_range(block)) {
      Value* simpler = instruction.use_empty() ? nullptr : simplified(instruction);
      if (simpler != nullptr && simpler != &instruction)
        instruction.replaceAllUsesWith(simpler);
      if (isInstructionTriviallyDead(&instruction))
        instruction.eraseFromParent();
    }
    ConstantFoldTerminator(&block);
  }
  removeUnreachableBlocks(function);
  for (BasicBlock& block : make_early_inc_range(function))
    MergeBlockIntoPredecessor(&block);
}

SmallVector<CallBase*> callsWithBodies(Function& function) {
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    const Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
    if (callee != nullptr && !callee->isDeclaration())
      calls.push_back(call);
  }
  return calls;
}

/// They served to name the fields, and would only make each copy of the function dearer.
void dropVariableRecords(Function& function) {
  for (Instruction& instruction : instructions(function))
    instruction.dropDbgRecords();
}

} // namespace

bool allocates(const Function& function) {
  if (function.returnDoesNotAlias() || function.hasFnAttribute(Attribute::AllocSize))
    return true;
  if (!function.getReturnType()->isPointerTy())
    return false;
  const knowledge::CallRule* rule = knowledge::findCall(function.getName());
  return rule != nullptr && any_of(rule->effects, [](const knowledge::Effect& effect) {
           return effect.verb == knowledge::Verb::Allocate;
         });
}

bool Expander::staysCall(const Function& function) const {
  if (allocates(function))
    return true;
  const knowledge::CallRule* rule = knowledge::findCall(function.getName());
  return (rule != nullptr && !rule->keepsBody) ||
         knowledge::matchesAny(knowledge::table().lockQuestions, function.getName());
}

/// guard() keeps its lock in a struct on the stack.
void Expander::splitLocals(Function& function) {
  if (none_of(instructions(function), [](Instruction& any) { return isa<AllocaInst>(any); }))
    return;
  dropPrivateLocalMarkers(function, notebook_);
  analyses_.clear(function, function.getName());
  SROAPass(SROAOptions::PreserveCFG).run(function, analyses_);
  analyses_.clear(function, function.getName());
}

void Expander::expand(Function& function) {
  markFunction(function, notebook_);
  dropVariableRecords(function);
  trustBuildChecks(function);
  fold(function);

  bool hasGrown = false;
  for (CallBase* call : callsWithBodies(function)) {
    Function& callee = *call->getCalledFunction();
    if (!notebook_.files.belongsToKernel(callee))
      continue;
    if (mayInline_.try_emplace(&callee, false).second && !staysCall(callee)) {
      expand(callee);
      mayInline_[&callee] = true;
    }
    InlineFunctionInfo info;
    if (mayInline_.lookup(&callee))
      hasGrown |= InlineFunction(*call, info, false, nullptr, false).isSuccess();
  }
  splitLocals(function);
  if (hasGrown)
    fold(function);
}

} // namespace lockgap::pass
