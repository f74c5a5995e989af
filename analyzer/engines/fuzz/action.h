#pragma once

#include "workloads/guest/exercisers/agent/protocol.h"

#include <algorithm>
#include <concepts>
#include <functional>
#include <string>
#include <vector>

namespace lockgap::fuzz {

using protocol::Argument;
using protocol::Patch;
using protocol::Verb;

/// One thing that a task of the guest does. It needs no other action, so any may be left out.
struct Action {
  Verb verb = Verb::Pause;
  unsigned task = 1;
  /// A node, an interface, an attribute, or the folder of a step's device.
  std::string file;
  /// Which of the program's descriptors for that node.
  unsigned handle = 0;
  /// What is written, or the name of a step, a script or a fault point.
  std::string text;
  /// An ioctl's number, a size, open()'s flags, a seed, milliseconds, or the calls that a fault
  /// lets pass.
  std::uint64_t number = 0;
  Argument argument = Argument::Zeros;
  /// An ioctl's plain argument, or a position in the file.
  std::uint64_t value = 0;
  std::vector<Patch> patches;

  bool operator==(const Action&) const = default;

  /// Replaces what it overlaps. Nothing happens once there is no room.
  void patch(Patch added);
};

/// Actions that run together. It begins with no file open, and with the attributes as they were.
using Program = std::vector<Action>;

/// Drops what the agent has no room for.
Program withinLimits(Program program);
/// All of the first, alone, and then the second.
Program inSequence(const Program& first, const Program& second);
/// Each on tasks of its own.
Program inParallel(const Program& one, const Program& other);

/// With descriptors of its own, so that no lock of the file keeps it from another program.
Program apart(Program program);

/// With what task 0 does, on a free task if there is one. Faults stay, and so do the settings
/// that other actions may need.
Program allAtOnce(Program program);

/// Leaves out as many of the actions or programs as it can while the rest `works`.
template <typename Item>
std::vector<Item> cutDown(std::vector<Item> items,
                          const std::predicate<const std::vector<Item>&> auto& works) {
  for (size_t piece = (items.size() + 1) / 2; piece > 0; piece /= 2) {
    // From the end, as later ones more often need earlier ones than the reverse.
    for (size_t end = items.size(); end > 0;) {
      const size_t begin = end - std::min(end, piece);
      std::vector<Item> fewer = items;
      fewer.erase(fewer.begin() + std::ptrdiff_t(begin), fewer.begin() + std::ptrdiff_t(end));
      if (!fewer.empty() && works(fewer))
        items = std::move(fewer);
      end = begin;
    }
  }
  return items;
}

} // namespace lockgap::fuzz
