#include "pass/common/assembly.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

StringRef textOf(const CallBase& call) {
  return cast<InlineAsm>(call.getCalledOperand())->getAsmString();
}

bool hasAny(StringRef text, std::initializer_list<StringRef> pieces) {
  return any_of(pieces, [&](StringRef piece) { return text.contains(piece); });
}

std::optional<AssemblyAccess> accessOnX86(const CallInst& call) {
  const StringRef text = textOf(call);
  const bool isAtomic = hasAny(text, {"lock;", "lock ", "xchg"});
  const bool changesBit = hasAny(text, {"bts", "btr", "btc"});
  const bool isBitOperation =
      changesBit || text.trim().starts_with("bt") || text.trim().starts_with("testb");
  if (text.contains("%gs") || (!isAtomic && !isBitOperation))
    return std::nullopt;
  // Bit operations have rules.
  return AssemblyAccess{.writes = isAtomic || changesBit,
                        .updates = isAtomic || changesBit,
                        .isAtomic = isAtomic,
                        .orders = isAtomic && !isBitOperation && !call.getType()->isVoidTy()};
}

/// Each atomic operation is a function of its own, with one instruction or an exclusive loop.
std::optional<AssemblyAccess> accessOnArm64(const CallInst& call) {
  const StringRef text = textOf(call);
  const Function& function = *call.getFunction();
  if (function.getName().starts_with("__percpu_") || text.contains("wfe"))
    return std::nullopt;
  if (hasAny(text, {"stxr", "stlxr", "stxp", "stlxp", "\tcas", "\tswp", "\tldadd", "\tldclr",
                    "\tldset", "\tldeor", "\tstadd", "\tstclr", "\tstset", "\tsteor"}))
    return AssemblyAccess{.writes = true,
                          .updates = true,
                          .isAtomic = true,
                          .orders = !function.getReturnType()->isVoidTy()};
  if (text.contains("stlr"))
    return AssemblyAccess{
        .stored = call.getArgOperand(call.arg_size() - 1), .writes = true, .isAtomic = true};
  if (hasAny(text, {"ldar", "ldapr"}))
    return AssemblyAccess{.isAtomic = true};
  return std::nullopt;
}

} // namespace

std::optional<AssemblyAccess> accessOfAssembly(const CallInst& call) {
  std::optional<AssemblyAccess> access = Triple(call.getModule()->getTargetTriple()).isAArch64()
                                             ? accessOnArm64(call)
                                             : accessOnX86(call);
  unsigned position = 0;
  for (const InlineAsm::ConstraintInfo& constraint :
       cast<InlineAsm>(call.getCalledOperand())->ParseConstraints()) {
    if (!access || !constraint.hasArg())
      continue;
    access->type = call.getParamElementType(position);
    access->pointer = call.getArgOperand(position++);
    if (constraint.isIndirect && access->type != nullptr && access->type->isIntOrPtrTy())
      return access;
  }
  return std::nullopt;
}

bool readsCpuOffset(const CallBase& call) {
  return call.isInlineAsm() && textOf(call).contains("tpidr_el1");
}

} // namespace lockgap::pass
