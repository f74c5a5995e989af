#pragma once

#include "pass/common/notes.h"

#include <optional>

namespace lockgap::pass {

/// What a rule's `arg(n)` and `result()` stand for at one place.
struct CallValues {
  llvm::SmallVector<llvm::Value*> arguments;
  llvm::Value* result = nullptr;
};

/// Emits the code that finds an effect's operands. Nothing if the call does not have the shape that
/// the rule expects.
std::optional<Operands> operandsOf(const knowledge::Effect& effect, const CallValues& call,
                                   const DebugTypes& types, llvm::IRBuilder<>& builder);

llvm::Value* asWord(llvm::Value* value, llvm::IRBuilder<>& builder);

/// The key that stands for a name, far from both small numbers and kernel addresses.
std::uint64_t keyOfName(llvm::StringRef name);

} // namespace lockgap::pass
