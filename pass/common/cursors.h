#pragma once

#include "pass/common/notes.h"

/// A cursor is an index or a pointer that the driver moves along a ring or a list: the next value
/// of its field is computed from the last.
namespace lockgap::pass {

/// Whether it stores in `field` something that was computed from that field.
bool movesCursor(const llvm::StoreInst& store, const std::string& field, const Notebook& notebook);

/// Whether an address was computed from one of the notebook's cursors.
bool comesFromCursor(const llvm::Value& pointer, const Notebook& notebook,
                     const llvm::DataLayout& layout);

} // namespace lockgap::pass
