#include "pass/common/notes.h"

#include "pass/common/llvm_versions.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ModRef.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

Function* markerFunction(Module& module) {
  if (Function* existing = module.getFunction(markerName))
    return existing;
  IRBuilder<> types(module.getContext());
  auto* type = FunctionType::get(
      types.getVoidTy(),
      {types.getPtrTy(), types.getInt64Ty(), types.getInt1Ty(), types.getInt32Ty()}, false);
  Function* marker = Function::Create(type, Function::ExternalLinkage, markerName, module);
  marker->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
  for (const auto attribute : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoMerge,
                               Attribute::NoCallback, Attribute::NoFree, Attribute::NoSync})
    marker->addFnAttr(attribute);
  marker->addParamAttr(0, capturesNothing(module.getContext()));
  marker->addParamAttr(0, Attribute::ReadNone);
  return marker;
}

} // namespace

Place placeOf(Value& pointer, const DataLayout& layout) {
  APInt offset(64, 0);
  Value* base = pointer.stripAndAccumulateConstantOffsets(layout, offset, true);
  return {base, offset.getSExtValue()};
}

Place placeOf(const Marker& marker) {
  return placeOf(*marker.object(), marker.call->getDataLayout());
}

bool anyFrame(const Instruction& instruction, function_ref<bool(const DILocation&)> test) {
  for (const DILocation* frame = instruction.getDebugLoc(); frame; frame = frame->getInlinedAt()) {
    if (test(*frame))
      return true;
  }
  return false;
}

void Notebook::mark(IRBuilder<>& builder, Note note, Operands operands) {
  Value* object =
      operands.object->getType()->isPointerTy()
          ? builder.CreatePointerBitCastOrAddrSpaceCast(operands.object, builder.getPtrTy())
          : builder.CreateIntToPtr(operands.object, builder.getPtrTy());
  Value* amount = operands.amount == nullptr
                      ? builder.getInt64(0)
                      : builder.CreateZExtOrTrunc(operands.amount, builder.getInt64Ty());
  Value* condition = operands.condition == nullptr ? builder.getTrue() : operands.condition;

  CallInst* call = builder.CreateCall(markerFunction(*builder.GetInsertBlock()->getModule()),
                                      {object, amount, condition, builder.getInt32(notes_.size())});
  call->addFnAttr(Attribute::get(builder.getContext(), "call-inline-cost", "0"));
  notes_.push_back(std::move(note));
}

bool Notebook::isMarker(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName() == markerName;
}

std::vector<Marker> Notebook::markersOf(Function& function) const {
  std::vector<Marker> markers;
  for (Instruction& instruction : instructions(function)) {
    if (!isMarker(instruction))
      continue;
    auto* call = cast<CallInst>(&instruction);
    markers.push_back({call, notes_[cast<ConstantInt>(call->getArgOperand(3))->getZExtValue()]});
  }
  return markers;
}

} // namespace lockgap::pass
