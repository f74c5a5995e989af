#pragma once

#include "analyzer/kernel/debian/archive.h"

namespace lockgap {

/// Unpacks a linux-kbuild package, with modpost, objtool and the like, so that they run on this
/// machine. Those of another release get its libraries, since they may need a newer glibc.
void unpackKbuildTools(const Archive& archive, const std::string& package,
                       const std::filesystem::path& root);

} // namespace lockgap
