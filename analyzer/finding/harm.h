#pragma once

#include "analyzer/finding/finding.h"

#include <set>

namespace lockgap {

/// What code does with a value. docs/formats.md lists the words.
using Traits = std::set<std::string>;

/// What one side of a race does with the field.
struct Conduct {
  bool isWrite = false;
  Traits ofAccess;
  /// Of all reads, and all writes, of the field in the same function.
  Traits ofReads;
  Traits ofWrites;
};

struct RaceConduct {
  Conduct offender;
  Conduct other;
  /// The field only ever grows or is reset, and no code depends on its value.
  bool isCounter = false;
  bool offenderRereadsUnderLock = false;
  /// The offender's function reads other fields of the struct without their lock too.
  bool offenderReadsSeveral = false;
};

/// Whether an access with these traits leaves a field a mere counter.
bool fitsCounter(bool isWrite, const Traits& traits);

/// Sets the harm by RaceMiner's four patterns, or else the reason why triagers would call the race
/// benign.
void assessHarm(const RaceConduct& race, Finding& finding);

} // namespace lockgap
