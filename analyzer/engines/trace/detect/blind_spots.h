#pragma once

#include "analyzer/base/finding/report.h"
#include "analyzer/engines/trace/detect/trace.h"

namespace lockgap {

std::set<BlindSpot> blindSpotsOf(const Log& log, const Trace& trace);

/// Such as ", in probe(), remove()". Empty if the log names no function for that counter.
std::string whereLimitWasMet(const Trace& trace, const std::string& counter);

} // namespace lockgap
