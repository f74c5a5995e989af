#pragma once

#include "analyzer/detect/trace.h"

#include <vector>

namespace lockgap {

/// The meetings that are races. The rest are explained by something that the runtime cannot see in
/// one pair of accesses.
std::vector<Meeting> racingMeetings(const Trace& trace);

} // namespace lockgap
