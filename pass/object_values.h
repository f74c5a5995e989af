#pragma once

#include "pass/notes.h"

#include <optional>

namespace lockgap::pass {

/// What a row's `arg(n)` and `result()` stand for at one place.
struct CallValues {
  llvm::SmallVector<llvm::Value*> arguments;
  llvm::Value* result = nullptr;
};

/// Emits the code that finds an effect's operands. Nothing if the call does not have the shape that
/// the row expects.
std::optional<Operands> operandsOf(const knowledge::Effect& effect, const CallValues& call,
                                   const DebugTypes& types, llvm::IRBuilder<>& builder);

llvm::Value* asWord(llvm::Value* value, llvm::IRBuilder<>& builder);

/// The key that stands for a name, far from both small numbers and kernel addresses.
std::uint64_t keyOfName(llvm::StringRef name);

} // namespace lockgap::pass
