#pragma once

#include "analyzer/engines/explore/process/kernel.h"

/// The system calls about time. All clocks are one, which moves only as it is read or slept on.
namespace lockgap::explore {

inline constexpr std::uint64_t startOfTime = 1'000'000'000'000'000'000;

struct ClockStep {
  /// Tick or Sleep.
  Sync sync = Sync::Tick;
  std::uint64_t nanoseconds = 0;
};

/// Whether the call is a sleep whose timespec is negative, or has a second or more of nanoseconds.
bool sleepsForBadTime(const SystemCall& call);
/// Nothing if the call is about something else, or its arguments are bad.
std::optional<ClockStep> clockStepOf(const SystemCall& call);
/// Gives the program the time, if it asked for that. Returns the call's result.
std::int64_t answerWithTime(const SystemCall& call, std::uint64_t now);

} // namespace lockgap::explore
