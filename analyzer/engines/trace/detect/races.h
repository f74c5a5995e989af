#pragma once

#include "analyzer/engines/trace/detect/trace.h"

#include <set>
#include <vector>

namespace lockgap {

struct Detection {
  Finding finding;
  /// The ids of the sites that showed it, for a run that tries to witness it.
  std::set<std::pair<std::uint32_t, std::uint32_t>> sitePairs;
};

/// One for each field and pair of functions, the hidden ones too.
std::vector<Detection> detectRaces(const Trace& trace);

} // namespace lockgap
