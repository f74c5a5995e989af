#pragma once

#include "analyzer/engines/trace/detect/races.h"

namespace lockgap {

/// The line of a plan that has the runtime stall these two sites.
std::string planLine(size_t finding, std::uint32_t site, std::uint32_t otherSite);

/// What to write to the runtime's `confirm` file so that a second run, with the same modules loaded
/// in the same order, tries to witness the detections that are not yet, and those of the suspects
/// whose two sides both ran. Empty if there are none. `all` is whether hidden findings are wanted
/// too.
std::string confirmationPlan(const Trace& trace, std::vector<Detection> detections, bool all,
                             const std::vector<Finding>& suspects = {});

} // namespace lockgap
