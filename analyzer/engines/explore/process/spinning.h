#pragma once

#include "analyzer/engines/explore/process/difference.h"

/// A thread that comes round a loop with nothing changed would only do so again, so it is stopped
/// for good. The search also tries each write that would let it out *before* its reads, and so
/// nothing is lost.
///
/// A round may store, if it leaves memory as it found it. Others could notice such a round, so the
/// thread makes several, and storing_loops.h checks that these were enough.
namespace lockgap::explore {

bool isSameState(const Cpu& a, const Cpu& b);

/// The first steps of the thread's rounds, the latest first, if it has been just as it is now
/// before each and is to be stopped.
IdleRounds findIdleRounds(std::span<const Step> history, const Thread& thread, ThreadId id,
                          unsigned storingRounds);

/// Of a thread that is about to wait on a condition, with these registers: whether its last wait
/// ended spuriously and nothing has come of that.
bool wokeForNothing(std::span<const Step> history, const Thread& thread, ThreadId id,
                    const Cpu& now);

/// Whether what a spinning thread looked at has changed since, so that it would not really be
/// stuck.
bool wouldLeaveLoop(std::span<const Step> history, std::span<const Thread> threads,
                    ThreadId spinner);

} // namespace lockgap::explore
