#pragma once

#include <cstdint>
#include <string>

/// When each kind of callback may run. The runtime sees that happen; `scan` has to be told.
namespace lockgap::knowledge {

/// A set of kinds of callback.
using Activities = std::uint16_t;

namespace activity {
inline constexpr Activities none = 0;
inline constexpr Activities interrupt = 1U << 0U;
inline constexpr Activities timer = 1U << 1U;
inline constexpr Activities work = 1U << 2U;
inline constexpr Activities thread = 1U << 3U;
/// NAPI and tasklets.
inline constexpr Activities poll = 1U << 4U;
inline constexpr Activities transmit = 1U << 5U;
inline constexpr Activities network = 1U << 6U;
inline constexpr Activities stream = 1U << 7U;
inline constexpr Activities sound = 1U << 8U;
inline constexpr Activities file = 1U << 9U;
inline constexpr Activities other = 1U << 10U;

inline constexpr Activities all = (other << 1U) - 1;
/// What a device runs by itself once it is up.
inline constexpr Activities background = interrupt | timer | work | thread | poll | transmit;
} // namespace activity

/// What a callback is.
struct Activity {
  Activities is = activity::other;
  /// What cannot be running when it starts.
  Activities stopped = activity::none;
  std::string context = "task";
  /// It takes the device down for good, so what it unregisters is the device.
  bool removes = false;

  bool operator==(const Activity&) const = default;
};

/// What a call starts and stops.
struct Transition {
  Activities starts = activity::none;
  Activities stops = activity::none;
  /// Besides, in a callback that removes the device.
  Activities stopsOnRemoval = activity::none;

  bool operator==(const Transition&) const = default;
};

} // namespace lockgap::knowledge
