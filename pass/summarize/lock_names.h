#pragma once

#include "pass/common/notes.h"

#include <set>

namespace lockgap::pass {

/// The field or global that is the lock at `pointer`. A lock that a field only points to is that
/// field with `[]`. Empty if the function cannot tell.
std::string nameOfLock(const DebugTypes& types, const llvm::Value* pointer,
                       const llvm::DataLayout& layout);

/// The locks that __must_hold() gives for each function. A name is empty if the text leads nowhere.
std::multimap<const llvm::Function*, std::string> locksThatMustBeHeld(const llvm::Module& module,
                                                                      const DebugTypes& types);

/// Each field that has __guarded_by(), with its lock.
using GuardedFields = std::set<std::pair<std::string, std::string>>;
GuardedFields guardedFields(const llvm::Module& module, const DebugTypes& types);

} // namespace lockgap::pass
