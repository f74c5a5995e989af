#pragma once

#include "analyzer/base/finding/finding.h"
#include "analyzer/base/summary/traits.h"

#include <map>

/// Judges the harm of races by what the code does with their fields, whichever engine found them.
namespace lockgap {

/// What one side of a race does with the field.
struct SideUsage {
  Traits ofAccess;
  /// Of all reads, and all writes, of the field in the same function.
  Traits ofReads;
  Traits ofWrites;
};

/// Whether an access with these traits leaves a field a mere counter.
bool fitsCounter(bool isWrite, const Traits& traits);

/// What all of the code does with one field. `Function` is whatever the engine knows functions by.
template <typename Function> class FieldUsage {
public:
  void add(const Function& function, bool isWrite, const Traits& traits) {
    SideUsage& usage = byFunction_[function];
    (isWrite ? usage.ofWrites : usage.ofReads).merge(traits);
    counts_ = counts_ || traits.has(Trait::Counts);
    allFitCounter_ = allFitCounter_ && fitsCounter(isWrite, traits);
  }

  /// It only ever grows or is reset, and no code depends on its value.
  [[nodiscard]] bool isCounter() const { return counts_ && allFitCounter_; }

  [[nodiscard]] SideUsage around(const Function& function, bool isWrite,
                                 const Traits& traits) const {
    const auto known = byFunction_.find(function);
    SideUsage usage = known == byFunction_.end() ? SideUsage() : known->second;
    usage.ofAccess = traits;
    (isWrite ? usage.ofWrites : usage.ofReads).merge(traits);
    return usage;
  }

private:
  std::map<Function, SideUsage> byFunction_;
  bool counts_ = false;
  bool allFitCounter_ = true;
};

struct RaceUsage {
  SideUsage offender;
  SideUsage other;
  bool isCounter = false;
  /// The offender's function reads the field again, under the missing lock.
  bool offenderRereadsUnderLock = false;
};

struct UntriagedRace {
  Finding finding;
  RaceUsage usage;
};

/// Gives each finding its harm by RaceMiner's four patterns, or else the reason why it is likely
/// benign. It needs them all at once, as one pattern is that of several racy reads. The order
/// stays.
std::vector<Finding> triage(std::vector<UntriagedRace> races);

} // namespace lockgap
