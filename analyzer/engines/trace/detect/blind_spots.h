#pragma once

#include "analyzer/base/finding/report.h"
#include "analyzer/engines/trace/detect/trace.h"

namespace lockgap {

std::set<BlindSpot> blindSpotsOf(const Log& log, const Trace& trace);

} // namespace lockgap
