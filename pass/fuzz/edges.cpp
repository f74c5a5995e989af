#include "pass/fuzz/edges.h"

#include "pass/common/hook_calls.h"
#include "runtime-kmod/fuzz/abi.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

/// The values that a test may match fall into so many classes.
constexpr unsigned matchClasses = 16;

bool fitsInWord(const Value& value) {
  const auto* type = dyn_cast<IntegerType>(value.getType());
  return type != nullptr && type->getBitWidth() >= 8 && type->getBitWidth() <= 64;
}

/// Tests for zero are everywhere, and the search tries that value anyway.
bool isWorthReporting(const Instruction& instruction) {
  if (!isa<ICmpInst, SwitchInst>(instruction) || !fitsInWord(*instruction.getOperand(0)))
    return false;
  const auto* constant = dyn_cast<ConstantInt>(instruction.getOperand(1));
  return constant == nullptr || !constant->isZero();
}

/// The optimiser merges `a == X && b == Y` into one branch, which would hide that half is right.
bool decidesNoBranch(const Instruction& instruction) {
  const auto* test = dyn_cast<ICmpInst>(&instruction);
  return test != nullptr && test->getType()->isIntegerTy() &&
         none_of(test->users(),
                 [](const User* user) { return cast<Instruction>(user)->isTerminator(); });
}

/// A sequence of inputs that is checked against a table takes the same branch at every step. Only
/// the value that matched tells that it has got further.
bool matchesVariables(const Instruction& instruction) {
  const auto* test = dyn_cast<ICmpInst>(&instruction);
  return test != nullptr && test->isEquality() && fitsInWord(*test->getOperand(0)) &&
         !isa<Constant>(test->getOperand(1));
}

/// Which of its bytes in the map a test sets.
Value* outcomeOf(ICmpInst& test, IRBuilder<>& builder) {
  if (!matchesVariables(test))
    return builder.CreateZExt(&test, builder.getInt64Ty());
  Value* value = builder.CreateZExt(test.getOperand(0), builder.getInt64Ty());
  for (const unsigned shift : {16, 8, 4})
    value = builder.CreateXor(value, builder.CreateLShr(value, shift));
  return builder.CreateSelect(builder.CreateICmpEQ(test.getOperand(0), test.getOperand(1)),
                              builder.CreateAnd(value, matchClasses - 1),
                              builder.getInt64(matchClasses));
}

} // namespace

Edges::Edges(Module& module) : module_(module) {
  for (Function& function : module) {
    if (mayBeInstrumented(function))
      choosePlaces(function);
  }
}

void Edges::choosePlaces(Function& function) {
  SplitAllCriticalEdges(function, CriticalEdgeSplittingOptions().setIgnoreUnreachableDests());
  const std::string name =
      (sys::path::filename(module_.getSourceFileName()) + ":" + function.getName()).str();
  // Neighbours in the code are neighbours in the map, which is then quick to search.
  auto edge = static_cast<std::uint32_t>(xxh3_64bits(name));
  const auto add = [&](Value& value, unsigned bytes) {
    places_.push_back({&value, edge % (LOCKGAP_EDGES - matchClasses)});
    edge += bytes;
  };
  const InstructionSet userAccess = userAccessRegions(function);
  for (BasicBlock& block : function) {
    const BasicBlock* before = block.getSinglePredecessor();
    if (block.isEntryBlock() || (before != nullptr && before->getSingleSuccessor() == nullptr))
      add(block, 1);
    for (Instruction& instruction : block) {
      if (matchesVariables(instruction))
        add(instruction, matchClasses + 1);
      else if (decidesNoBranch(instruction))
        add(instruction, 2);
      if (isWorthReporting(instruction) && !userAccess.contains(&instruction))
        comparisons_.emplace_back(&instruction);
    }
  }
}

void Edges::markEdge(const Place& place) {
  IRBuilder<> builder(module_.getContext());
  Value* index = builder.getInt64(place.edge);
  if (auto* block = dyn_cast<BasicBlock>(place.value)) {
    builder.SetInsertPoint(block->getFirstNonPHIOrDbgOrAlloca());
  } else {
    builder.SetInsertPoint(cast<Instruction>(place.value)->getNextNode());
    index = builder.CreateAdd(index, outcomeOf(*cast<ICmpInst>(place.value), builder));
  }
  Value* edges = hookBytes(module_, LOCKGAP_HOOK(__lockgap_edges), LOCKGAP_EDGES);
  builder.CreateStore(builder.getInt8(1), builder.CreatePtrAdd(edges, index));
}

void Edges::reportOperands(Instruction& comparison) {
  IRBuilder<> builder(&comparison);
  emitOnlyIf(builder, builder.CreateLoad(builder.getInt8Ty(),
                                         hookBytes(module_, LOCKGAP_HOOK(__lockgap_surveying), 1)));
  const auto word = [&](unsigned operand) {
    return builder.CreateZExt(comparison.getOperand(operand), builder.getInt64Ty());
  };
  Value* size = builder.getInt32(comparison.getOperand(0)->getType()->getIntegerBitWidth() / 8);
  auto* choice = dyn_cast<SwitchInst>(&comparison);
  if (choice == nullptr) {
    callHook(builder, LOCKGAP_HOOK(__lockgap_compare), builder.getVoidTy(),
             {word(0), word(1), size});
    return;
  }
  std::vector<std::uint64_t> values;
  for (const auto& each : choice->cases())
    values.push_back(each.getCaseValue()->getZExtValue());
  Constant* contents = ConstantDataArray::get(module_.getContext(), values);
  auto* cases = new GlobalVariable(module_, contents->getType(), true, GlobalValue::PrivateLinkage,
                                   contents, "lockgap.cases");
  callHook(builder, LOCKGAP_HOOK(__lockgap_switch), builder.getVoidTy(),
           {word(0), cases, builder.getInt32(values.size()), size});
}

void Edges::instrument() {
  for (const Place& place : places_) {
    if (place.value != nullptr)
      markEdge(place);
  }
  for (Value* comparison : comparisons_) {
    if (comparison != nullptr)
      reportOperands(*cast<Instruction>(comparison));
  }
}

} // namespace lockgap::pass
