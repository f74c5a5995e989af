#pragma once

#include "analyzer/base/support/architecture.h"

#include <filesystem>

namespace lockgap {

/// Compiles the programs exercise-* against the libraries of that release of Debian, unless the
/// cache has them. Returns their folder.
std::filesystem::path crossCompileExercisers(const Architecture& architecture,
                                             const std::string& release);

} // namespace lockgap
