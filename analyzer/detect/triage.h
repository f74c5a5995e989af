#pragma once

#include "analyzer/detect/field_use.h"
#include "analyzer/detect/race.h"

namespace lockgap {

/// Judges how much a race can hurt, by RaceMiner's four patterns and by what triagers call benign.
class Triage {
public:
  Triage(const std::vector<Race>& races, const FieldUse& use);

  /// Sets the harm, or else the reason why it is likely benign. Needs the missing lock.
  void assess(const Race& race, Finding& finding) const;

private:
  [[nodiscard]] std::set<std::string> traitsOf(const AccessClass& access, Site::Kind kind) const;
  [[nodiscard]] bool mayDereferenceNull(const Race& race) const;
  [[nodiscard]] bool readsSeveralValues(const Race& race) const;
  [[nodiscard]] std::string whyBenign(const Race& race, const std::string& missingLock) const;

  const FieldUse& use_;
  /// For a function and a struct, the fields that it reads without their lock.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> racyReads_;
};

} // namespace lockgap
