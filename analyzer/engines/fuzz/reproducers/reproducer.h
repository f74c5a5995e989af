#pragma once

#include "analyzer/engines/fuzz/relay.h"

namespace lockgap::fuzz {

struct Reproducer {
  /// Those before the last bring the driver into the state that it needs.
  std::vector<Program> programs;
  /// It was seen to work in a guest that had run nothing else of note.
  bool isConfirmed = false;
};

/// The share of the time for reproducers that has been used. It may pass 1.
using TimeUsed = std::function<double()>;

/// A reproducer is replayed in rounds. In every other one, the tasks of its last program repeat,
/// with stalls that are by turns short and long.
inline Trial replayTrial(const Program& last, unsigned round) {
  if (round % 2 == 0)
    return {last};
  return {last, std::chrono::milliseconds(300), round % 4 == 1 ? 10U : 100U};
}

} // namespace lockgap::fuzz
