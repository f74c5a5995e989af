#pragma once

#include "analyzer/detect/field_use.h"
#include "analyzer/detect/race.h"
#include "analyzer/finding/harm.h"

namespace lockgap {

/// Gathers what a recorded race's harm is judged by.
class Triage {
public:
  Triage(const std::vector<Race>& races, const FieldUse& use);

  /// Sets the harm, or else the reason why it is likely benign. Needs the missing lock.
  void assess(const Race& race, Finding& finding) const;

private:
  [[nodiscard]] Conduct conductOf(const AccessClass& access) const;

  const FieldUse& use_;
  /// For a function and a struct, the fields that it reads without their lock.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> racyReads_;
};

} // namespace lockgap
