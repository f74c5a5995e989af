#include "analyzer/engines/explore/process/clock.h"

#include <algorithm>
#include <sys/syscall.h>
#include <sys/time.h>

namespace lockgap::explore {
namespace {

constexpr std::uint64_t second = 1'000'000'000;

std::optional<ClockStep> sleepFor(Address time, std::uint64_t fraction = 1,
                                  Sync sync = Sync::Sleep) {
  if (!AddressSpace::isAccessible(time, sizeof(timespec)))
    return std::nullopt;
  // Sleeps add up, and must not wrap the clock round.
  const std::uint64_t longest = sync == Sync::Sleep ? 1'000'000 : 4 * second;
  const auto [seconds, rest] = *pointerTo<std::array<std::uint64_t, 2>>(time);
  return ClockStep{sync, std::min(seconds, longest) * second + std::min(rest * fraction, second)};
}

} // namespace

bool sleepsForBadTime(const SystemCall& call) {
  const Address address = call.arguments[call.number == SYS_nanosleep ? 0 : 2];
  if ((call.number != SYS_nanosleep && call.number != SYS_clock_nanosleep) ||
      !AddressSpace::isAccessible(address, sizeof(timespec)))
    return false;
  const timespec& time = *pointerTo<timespec>(address);
  return time.tv_sec < 0 || static_cast<std::uint64_t>(time.tv_nsec) >= second;
}

std::optional<ClockStep> clockStepOf(const SystemCall& call) {
  const bool hasNoFiles =
      call.asInt(call.number == SYS_poll || call.number == SYS_ppoll ? 1 : 0) == 0;
  switch (call.number) {
  case SYS_clock_gettime:
  case SYS_gettimeofday:
  case SYS_time:
    return ClockStep{};
  case SYS_nanosleep:
    return sleepFor(call.arguments[0]);
  case SYS_clock_nanosleep:
    return sleepFor(call.arguments[2], 1,
                    (call.asInt(1) & TIMER_ABSTIME) != 0 ? Sync::Tick : Sync::Sleep);
  case SYS_poll:
    return hasNoFiles && call.asInt(2) >= 0
               ? std::optional(ClockStep{Sync::Sleep, call.asInt(2) * (second / 1000)})
               : std::nullopt;
  case SYS_ppoll:
    return hasNoFiles ? sleepFor(call.arguments[2]) : std::nullopt;
  case SYS_select:
  case SYS_pselect6:
    return hasNoFiles ? sleepFor(call.arguments[4], call.number == SYS_select ? 1000 : 1)
                      : std::nullopt;
  default:
    return std::nullopt;
  }
}

std::int64_t answerWithTime(const SystemCall& call, std::uint64_t now) {
  const timespec time{static_cast<time_t>(now / second), static_cast<long>(now % second)};
  switch (call.number) {
  case SYS_clock_gettime:
    return put(call.arguments[1], time);
  case SYS_gettimeofday:
    return put(call.arguments[0], timeval{time.tv_sec, time.tv_nsec / 1000});
  case SYS_time:
    return put(call.arguments[0], time.tv_sec) < 0 ? -EFAULT : time.tv_sec;
  default:
    return 0;
  }
}

} // namespace lockgap::explore
