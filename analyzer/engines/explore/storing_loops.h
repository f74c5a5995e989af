#pragma once

#include "analyzer/engines/explore/process/machine.h"
#include "analyzer/engines/explore/search/memory_model.h"

namespace lockgap::explore {

/// A thread is stopped after a few rounds of a waiting loop that stores. That loses nothing if one
/// of them could be left out of the execution, as then any longer one is like a shorter.
///
/// Returns a stopped thread of which no round could: each left a new value behind, or showed one to
/// another thread, other than in a round that could go too.
std::optional<ThreadId> findThreadStoppedTooSoon(const Machine& machine,
                                                 const std::vector<Event>& events);

} // namespace lockgap::explore
