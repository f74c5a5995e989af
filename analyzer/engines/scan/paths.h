#pragma once

#include "analyzer/base/finding/finding.h"
#include "analyzer/engines/scan/field_uses.h"

namespace lockgap::scan {

/// From an entry down to an access: each node with the step at which the path goes on.
using Path = std::vector<std::pair<NodeId, Index>>;

/// The shortest path through each direct caller, the shortest first.
std::vector<Path> pathsTo(const Contexts& contexts, const Use& use, size_t most);

Access describe(const Contexts& contexts, const Use& use, const Path& path);

} // namespace lockgap::scan
