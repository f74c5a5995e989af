#pragma once

#include "analyzer/engines/trace/detect/trace.h"

#include <vector>

namespace lockgap {

/// The candidates that are races. The rest are explained by something that the runtime cannot see
/// in one pair of accesses.
std::vector<RaceCandidate> racesAmong(const Trace& trace);

} // namespace lockgap
