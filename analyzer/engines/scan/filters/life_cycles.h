#pragma once

#include "analyzer/engines/scan/filters/filter.h"
#include "analyzer/engines/scan/filters/use_counts.h"

namespace lockgap::scan {

/// Doubts that the object is in use while one side touches it.
Doubt doubtAboutLifeCycle(const Program& program, const UseCounts& useCounts, const Pair& pair);

} // namespace lockgap::scan
