#pragma once

#include "analyzer/engines/explore/search/happens_before.h"

namespace lockgap::explore {

/// While a membarrier() lasts, each thread passes a fence. Trying that at each of their steps would
/// give the same outcomes many times over. So the search lets it fence its own thread alone, and
/// this tells whether the others' fences would have ruled the execution out.
bool honoursMembarriers(const std::vector<Event>& events, const HappensBefore& order);

} // namespace lockgap::explore
