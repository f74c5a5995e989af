#pragma once

#include "analyzer/base/support/architecture.h"
#include "analyzer/base/support/process.h"

namespace lockgap {

/// The major version that the plugins were built for.
std::string llvmVersion();

/// The clang of that version, unless LOCKGAP_CLANG names another.
std::filesystem::path clangProgram();

/// The argument for make that chooses LLVM's linker and binary tools. Fails without them.
std::string llvmTools();

/// A quiet, parallel make in a kernel tree, with no goal yet. For another architecture than this
/// machine's it has LLVM's tools. What an enclosing make or a cross-compiling shell exports is
/// gone.
Command makeFor(const std::filesystem::path& tree, const Architecture& architecture);

} // namespace lockgap
