#pragma once

#include "analyzer/engines/explore/process/thread.h"

#include <span>

/// A thread that comes round a loop with nothing changed would only do so again, so it is stopped
/// for good. The search also tries each write that would let it out *before* its reads, and so
/// nothing is lost.
namespace lockgap::explore {

/// Whether the program's memory is as it was before these changes, which are all of one thread.
bool isMemoryAsBefore(std::span<const std::pair<size_t, size_t>> ranges);

bool isSameState(const Cpu& a, const Cpu& b);

/// The step at which the thread was last just as it is now, if it has changed nothing since.
std::uint32_t startOfIdleLoop(std::span<const Step> history, const Thread& thread);

/// Whether what a spinning thread looked at has changed since, so that it would not really be
/// stuck.
bool wouldLeaveLoop(std::span<const Step> history, std::span<const Thread> threads,
                    ThreadId spinner);

} // namespace lockgap::explore
