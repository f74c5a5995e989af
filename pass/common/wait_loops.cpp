#include "pass/common/wait_loops.h"

#include "analyzer/base/knowledge/knowledge.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

/// Scopes differ inside a macro that has blocks of its own.
bool samePosition(const DILocation* a, const DILocation* b) {
  return a != nullptr && b != nullptr && a->getLine() == b->getLine() &&
         a->getColumn() == b->getColumn();
}

bool endsWait(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration() || callee->isIntrinsic())
    return false;
  const knowledge::CallRule* rule = knowledge::findCall(callee->getName());
  return rule != nullptr && any_of(rule->effects, [](const knowledge::Effect& effect) {
           return effect.verb == knowledge::Verb::Event && effect.event == LOCKGAP_WOKEN;
         });
}

Instruction* firstAfterMacro(CallInst& finish) {
  const PostDominatorTree postDominators(*finish.getFunction());
  const DILocation* position = finish.getDebugLoc();
  Instruction* at = finish.getNextNode();
  for (;;) {
    const DILocation* here = at->getDebugLoc();
    if (!isa<PHINode, IntrinsicInst>(at) && here != nullptr && here->getLine() != 0 &&
        !samePosition(here, position))
      return at;
    if (!at->isTerminator()) {
      at = at->getNextNode();
      continue;
    }
    const DomTreeNode* node = postDominators.getNode(at->getParent());
    BasicBlock* next =
        node == nullptr || node->getIDom() == nullptr ? nullptr : node->getIDom()->getBlock();
    if (next == nullptr)
      return at;
    at = &next->front();
  }
}

/// Computes an address again where the builder is. Nothing if that takes more than fields and
/// loads.
Value* recompute(Value* value, const DominatorTree& dominators, IRBuilder<>& builder) {
  auto* original = dyn_cast<Instruction>(value);
  if (original == nullptr || dominators.dominates(original, &*builder.GetInsertPoint()))
    return value;
  if (!isa<GetElementPtrInst, LoadInst, CastInst>(original))
    return nullptr;
  SmallVector<Value*> operands;
  for (Value* operand : original->operands()) {
    operands.push_back(recompute(operand, dominators, builder));
    if (operands.back() == nullptr)
      return nullptr;
  }
  Instruction* copy = builder.Insert(original->clone());
  for (const auto& [index, operand] : enumerate(operands))
    copy->setOperand(index, operand);
  return copy;
}

} // namespace

WaitLoops::WaitLoops(Function& function) {
  for (const Instruction& instruction : instructions(function)) {
    if (endsWait(instruction))
      positions_.insert(instruction.getDebugLoc());
  }
}

bool WaitLoops::isInCondition(const Instruction& instruction) const {
  return any_of(positions_, [&](const DILocation* position) {
    return samePosition(position, instruction.getDebugLoc());
  });
}

Value* WaitLoops::moveToEnd(CallInst& finish, const DominatorTree& dominators,
                            IRBuilder<>& builder) {
  builder.SetInsertPoint(firstAfterMacro(finish));
  if (Value* queue = recompute(finish.getArgOperand(0), dominators, builder))
    return queue;
  builder.SetInsertPoint(finish.getNextNode());
  return finish.getArgOperand(0);
}

} // namespace lockgap::pass
