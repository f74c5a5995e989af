#pragma once

#include "analyzer/engines/scan/program.h"

namespace lockgap::scan {

/// For each work item that only ever goes to one queue which runs an item at a time: the field that
/// points to that queue.
std::map<Text, Text> orderedQueuesOf(const Program& program);

} // namespace lockgap::scan
