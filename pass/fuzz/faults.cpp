#include "pass/fuzz/faults.h"

#include "analyzer/base/knowledge/fault_point.h"
#include "analyzer/base/knowledge/knowledge.h"
#include "pass/common/hook_calls.h"
#include "runtime-kmod/fuzz/abi.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lockgap::pass {
using namespace llvm;
using knowledge::FaultRule;
namespace {

/// Null if the rule's wildcard has caught a function of another type.
Constant* failureOf(const CallInst& call, const FaultRule& rule) {
  Type* type = call.getType();
  if (!rule.returns)
    return type->isPointerTy() ? Constant::getNullValue(type) : nullptr;
  if (type->isIntegerTy())
    return ConstantInt::getSigned(type, *rule.returns);
  Constant* error = ConstantInt::getSigned(Type::getInt64Ty(call.getContext()), *rule.returns);
  return type->isPointerTy() ? ConstantExpr::getIntToPtr(error, type) : nullptr;
}

bool fitsRule(const CallInst& call, const FaultRule& rule) {
  return rule.clears ? *rule.clears < call.arg_size() : failureOf(call, rule) != nullptr;
}

Value* askRuntime(IRBuilder<>& builder, CallInst& call, const FaultRule& rule, StringRef name) {
  // Not every declaration has its types described, so any argument as wide as a gfp_t may be one.
  Value* flags = builder.getInt32(0);
  for (Value* argument : call.args()) {
    if (rule.kind == "allocation" && argument->getType() == flags->getType())
      flags = builder.CreateOr(flags, argument);
  }
  Value* timeout = builder.getInt64(0);
  if (rule.clears && call.getArgOperand(*rule.clears)->getType() == timeout->getType())
    timeout = call.getArgOperand(*rule.clears);
  CallInst* fails = callHook(builder, LOCKGAP_HOOK(__lockgap_fault), builder.getInt32Ty(),
                             {builder.getInt32(knowledge::idOfFaultPoint(name)), flags, timeout});
  // So that the code around it is optimised, and inlined, as it would be without.
  fails->setOnlyAccessesInaccessibleMemory();
  fails->addFnAttr(Attribute::get(call.getContext(), "call-inline-cost", "0"));
  return builder.CreateIsNotNull(fails);
}

void addFault(CallInst& call, const FaultRule& rule, StringRef name) {
  IRBuilder<> builder(&call);
  Value* fails = askRuntime(builder, call, rule, name);
  if (rule.clears) {
    Value* argument = call.getArgOperand(*rule.clears);
    call.setArgOperand(
        *rule.clears,
        builder.CreateSelect(fails, Constant::getNullValue(argument->getType()), argument));
    return;
  }
  BasicBlock* before = call.getParent();
  Instruction* made =
      SplitBlockAndInsertIfThen(builder.CreateNot(fails), call.getIterator(), false);
  PHINode* result = PHINode::Create(call.getType(), 2, "", call.getIterator());
  call.replaceAllUsesWith(result);
  call.moveBefore(*made->getParent(), made->getIterator());
  result->addIncoming(failureOf(call, rule), before);
  result->addIncoming(&call, made->getParent());
}

bool isSamePlace(const DILocation* a, const DILocation* b) {
  return a != nullptr && b != nullptr && a->getLine() == b->getLine() &&
         a->getColumn() == b->getColumn();
}

} // namespace

json::Array addFaults(Module& module, SourceFiles& files) {
  std::vector<std::tuple<CallInst*, const FaultRule*, std::string>> points;
  for (Function& function : module) {
    if (!mayBeInstrumented(function) || files.belongsToKernel(function))
      continue;
    // A macro may make its call in several branches, as alloc_hooks() does. They are one point.
    StringMap<std::vector<const DILocation*>> placesByCallee;
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      const Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
      if (callee == nullptr || !files.belongsToKernel(*callee))
        continue;
      StringRef name = callee->getName();
      const FaultRule* rule = knowledge::table().faults.find(name);
      if (rule == nullptr || !fitsRule(*call, *rule))
        continue;
      // As the driver's source spells it.
      name = name.ltrim('_');
      name.consume_back("_noprof");
      std::vector<const DILocation*>& places = placesByCallee[name];
      const DILocation* place = call->getDebugLoc();
      const size_t index =
          find_if(places, [&](const DILocation* other) { return isSamePlace(place, other); }) -
          places.begin();
      if (index == places.size())
        places.push_back(place);
      points.emplace_back(call, rule, formatv("{0}:{1}#{2}", function.getName(), name, index + 1));
    }
  }
  json::Array names;
  for (const auto& [call, rule, name] : points) {
    addFault(*call, *rule, name);
    if (!is_contained(names, json::Value(name)))
      names.push_back(name);
  }
  return names;
}

} // namespace lockgap::pass
