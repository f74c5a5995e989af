#pragma once

#include "analyzer/engines/scan/contexts.h"

namespace lockgap::scan {

/// Follows the locks through one function in one situation, and fills in its node. Paths that hold
/// the same locks are merged, so the work grows with the locksets and not with the paths.
void followFlow(Contexts& contexts, Node& node);

} // namespace lockgap::scan
