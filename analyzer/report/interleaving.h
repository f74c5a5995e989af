#pragma once

#include "analyzer/base/finding/finding.h"

namespace lockgap {

/// The two sides in two columns, as commit messages draw a race.
std::vector<std::string> interleavingOf(const Finding& finding);

} // namespace lockgap
