#pragma once

#include "analyzer/base/finding/finding.h"

#include <map>

/// Judges the harm of races by what the code does with their fields, whichever engine found them.
namespace lockgap {

/// What one side of a race does with the field.
struct SideUsage {
  std::string function;
  bool isWrite = false;
  Traits ofAccess;
  /// Of all reads, and all writes, of the field in the same function.
  Traits ofReads;
  Traits ofWrites;
};

/// What all of the code does with one field. `Function` is whatever the engine knows functions by.
template <typename Function> class FieldUsage {
public:
  void add(const Function& function, bool isWrite, const Traits& traits) {
    SideUsage& usage = byFunction_[function];
    (isWrite ? usage.ofWrites : usage.ofReads).merge(traits);
    all_.merge(traits);
  }

  [[nodiscard]] const Traits& all() const { return all_; }

  [[nodiscard]] SideUsage around(const Function& function, std::string name, bool isWrite,
                                 const Traits& traits) const {
    const auto known = byFunction_.find(function);
    SideUsage usage = known == byFunction_.end() ? SideUsage() : known->second;
    usage.function = std::move(name);
    usage.isWrite = isWrite;
    usage.ofAccess = traits;
    (isWrite ? usage.ofWrites : usage.ofReads).merge(traits);
    return usage;
  }

private:
  std::map<Function, SideUsage> byFunction_;
  Traits all_;
};

struct RaceUsage {
  SideUsage offender;
  SideUsage other;
  /// Of the field, or of both bit-fields, anywhere in the code.
  Traits anywhere;
  /// The offender's function reads the field again, under the missing lock.
  bool offenderRereadsUnderLock = false;
  /// False for an access that has lost its lock, though nothing that is known conflicts with it.
  bool hasPartner = true;
  /// Only a mined rule says that the two can meet. No run has seen that nothing orders them.
  bool mayTakeTurns = false;
  /// Its function has no other race that matters. One access is as if it came before the other
  /// side's section or after it, so a lock would tie it to nothing.
  bool isAlone = false;
};

struct Assessment {
  Severity severity = Severity::Unclear;
  std::string reason;
  std::optional<Harm> harm;

  /// Smaller is worse.
  [[nodiscard]] auto rank() const {
    return std::pair(severity, harm.value_or(Harm::Inconsistency));
  }
};

Assessment assess(const RaceUsage& race);

struct UntriagedRace {
  Finding finding;
  RaceUsage usage;
};

/// Gives each finding its severity and its harm. It needs them all at once, as reads of several
/// fields may be harmless each and inconsistent together. The order stays.
std::vector<Finding> triage(std::vector<UntriagedRace> races);

} // namespace lockgap
