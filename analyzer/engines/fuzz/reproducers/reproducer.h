#pragma once

#include "analyzer/engines/fuzz/relay.h"

namespace lockgap::fuzz {

struct Reproducer {
  /// Those before the last bring the driver into the state that it needs.
  std::vector<Program> programs;
  /// It was seen to work in a guest that had run nothing else of note.
  bool isConfirmed = false;
};

/// Whether there is time for more.
using HasTime = std::function<bool()>;

/// How a reproducer is replayed: over and over, and every other time with its tasks repeating, which
/// gives stalls their chance.
inline std::chrono::milliseconds repeatsInRound(unsigned round) {
  return std::chrono::milliseconds(round % 2 == 0 ? 0 : 300);
}

} // namespace lockgap::fuzz
