#pragma once
// Where the LLVM releases from 19 to 22 differ.

#include <llvm/ADT/MapVector.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/IntrinsicInst.h>

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

namespace lockgap::pass {

/// What GEPOperator::collectOffset() fills in.
#if LLVM_VERSION_MAJOR >= 20
using ScaledIndices = llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4>;
#else
using ScaledIndices = llvm::MapVector<llvm::Value*, llvm::APInt>;
#endif

inline llvm::Attribute capturesNothing(llvm::LLVMContext& context) {
#if LLVM_VERSION_MAJOR >= 21
  return llvm::Attribute::getWithCaptureInfo(context, llvm::CaptureInfo::none());
#else
  return llvm::Attribute::get(context, llvm::Attribute::NoCapture);
#endif
}

inline const llvm::DILocalVariable* variableHolding(const llvm::Value* value) {
  auto* held = const_cast<llvm::Value*>(value); // NOLINT: only read
  llvm::SmallVector<llvm::DbgVariableRecord*> records;
#if LLVM_VERSION_MAJOR >= 22
  findDbgValues(held, records);
#else
  llvm::SmallVector<llvm::DbgValueInst*> intrinsics;
  findDbgValues(intrinsics, held, &records);
  if (records.empty() && !intrinsics.empty())
    return intrinsics.front()->getVariable();
#endif
  return records.empty() ? nullptr : records.front()->getVariable();
}

} // namespace lockgap::pass
