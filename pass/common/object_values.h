#pragma once

#include "pass/common/notes.h"

#include <optional>

namespace lockgap::pass {

/// What a rule's `$n` and `result` stand for at one place.
struct CallValues {
  llvm::SmallVector<llvm::Value*> arguments;
  llvm::Value* result = nullptr;
  /// They may be anything, so memory is read through the runtime, which survives a fault.
  bool areUnchecked = false;
};

/// Emits the code that finds an effect's operands. Nothing if the call does not have the shape that
/// the rule expects.
std::optional<Operands> operandsOf(const knowledge::Effect& effect, const CallValues& call,
                                   const DebugTypes& types, llvm::IRBuilder<>& builder);

/// False if it goes through a struct that this file never sees, or that this kernel lays out
/// otherwise. All such objects count as one, which errs on the side of silence.
bool canFollow(const knowledge::Object& object, const DebugTypes& types);

llvm::Value* asWord(llvm::Value* value, llvm::IRBuilder<>& builder);

std::uint64_t keyOfName(llvm::StringRef name);

} // namespace lockgap::pass
