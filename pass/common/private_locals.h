#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// Takes the unwanted markers out of both the list and the code.
void eraseIf(std::vector<Marker>& markers, llvm::function_ref<bool(const Marker&)> unwanted);

/// Whether it is about a local variable that is none of the `shared` ones.
bool isPrivateLocal(const Marker& marker, llvm::ArrayRef<llvm::AllocaInst*> shared);

/// After each round of inlining, so that locals which stay private can still become registers.
bool dropPrivateLocalMarkers(llvm::Function& function, const Notebook& notebook);

} // namespace lockgap::pass
