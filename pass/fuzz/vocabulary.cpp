#include "pass/fuzz/vocabulary.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

constexpr unsigned deepestCall = 3;
constexpr size_t longestKeyword = 64;

} // namespace

std::optional<std::string> literalIn(const Value* value) {
  StringRef text;
  if (const auto* array = dyn_cast<ConstantDataArray>(value); array != nullptr && array->isString())
    text = array->getAsString().split('\0').first;
  else if (value->getType()->isPointerTy())
    getConstantStringInfo(value, text);
  const bool canBeTyped = all_of(text.rtrim('\n'), [](char each) { return isPrint(each); });
  if (text.empty() || text.size() > longestKeyword || !canBeTyped)
    return std::nullopt;
  return text.str();
}

void forEachPart(const Constant& constant, unsigned pointers,
                 function_ref<void(const Constant&)> visit) {
  visit(constant);
  if (const auto* global = dyn_cast<GlobalVariable>(&constant)) {
    if (pointers > 0 && global->hasInitializer())
      forEachPart(*global->getInitializer(), pointers - 1, visit);
  } else if (isa<ConstantAggregate, ConstantExpr>(constant)) {
    for (const Value* part : constant.operands())
      forEachPart(*cast<Constant>(part), pointers, visit);
  }
}

void Vocabulary::add(const Function& function, unsigned depth) {
  if (depth > deepestCall || files_.belongsToKernel(function) || !visited_.insert(&function).second)
    return;
  addTypesOf(function);
  for (const BasicBlock& block : function)
    add(block, depth);
}

void Vocabulary::add(const BasicBlock& block, unsigned depth) {
  for (const Instruction& instruction : block) {
    if (const auto* call = dyn_cast<CallBase>(&instruction)) {
      addCall(*call, depth);
    } else if (const auto* choice = dyn_cast<SwitchInst>(&instruction)) {
      for (const auto& each : choice->cases())
        addConstant(each.getCaseValue());
    } else if (isa<ICmpInst>(instruction) || instruction.getOpcode() == Instruction::And) {
      for (const Value* operand : instruction.operands())
        addConstant(operand);
    } else if (isa<GetElementPtrInst, PHINode>(instruction)) {
      for (const Value* operand : instruction.operands()) {
        if (const auto* table = dyn_cast<GlobalVariable>(operand))
          tables_.insert(table);
      }
    }
  }
}

void Vocabulary::addConstant(const Value* value) {
  const auto* constant = dyn_cast<ConstantInt>(value);
  if (constant == nullptr || constant->getBitWidth() > 64 || constant->getZExtValue() <= 1)
    return;
  constants_.insert(static_cast<std::int64_t>(constant->getZExtValue()));
}

void Vocabulary::addCall(const CallBase& call, unsigned depth) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr || callee->isIntrinsic())
    return;
  const bool compares =
      knowledge::matchesAny(knowledge::table().keywordFunctions, callee->getName());
  comparesText_ |= compares;
  for (Value* argument : call.args()) {
    if (auto* local = dyn_cast<AllocaInst>(argument->stripPointerCasts())) {
      for (const DbgVariableRecord* variable : findDVRDeclares(local))
        addType(variable->getVariable()->getType());
    }
    // A helper of the driver's may be what compares.
    if (const auto* constant = dyn_cast<Constant>(argument);
        constant != nullptr && (compares || !files_.belongsToKernel(*callee)))
      tables_.insert(constant);
  }
  add(*callee, depth + 1);
}

void Vocabulary::addTypesOf(const Function& function) {
  if (const DISubprogram* source = function.getSubprogram()) {
    for (const DINode* node : source->getRetainedNodes()) {
      if (const auto* variable = dyn_cast<DILocalVariable>(node))
        addType(variable->getType());
    }
  }
}

void Vocabulary::addType(const DIType* type) {
  const auto* pointer = dyn_cast_or_null<DIDerivedType>(bareType(type));
  if (const DICompositeType* record = asRecord(pointer == nullptr ? type : pointer->getBaseType()))
    types_.insert(record);
}

void Vocabulary::describeIn(json::Object& description) const {
  std::set<std::string> keywords;
  for (const Constant* table :
       comparesText_ ? tables_.getArrayRef() : ArrayRef<const Constant*>()) {
    forEachPart(*table, 1, [&](const Constant& part) {
      if (std::optional<std::string> keyword = literalIn(&part))
        keywords.insert(std::move(*keyword));
    });
  }
  description["constants"] = json::Array(constants_);
  description["keywords"] = json::Array(keywords);
}

} // namespace lockgap::pass
