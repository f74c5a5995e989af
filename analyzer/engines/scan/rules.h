#pragma once

#include "analyzer/base/finding/rule.h"
#include "analyzer/engines/scan/field_uses.h"
#include "analyzer/engines/scan/section_widths.h"

namespace lockgap::scan {

struct MinedRule {
  Text field = 0;
  Text lock = 0;
  Rule rule;
  std::vector<Use> obeying;
  /// Those without the lock that some obeying use could run beside.
  std::vector<Use> lacking;
  /// Lines of source, and functions.
  unsigned lockedSites = 0;
  unsigned sites = 0;
  unsigned lockedFunctions = 0;
  unsigned unlockedFunctions = 0;
  /// How many fields are written by the narrowest critical section that uses the field.
  unsigned width = 0;
  bool isWrittenUnderLock = false;
  bool isWrittenWithoutLock = false;
  /// The lock is in a struct that the field's own has embedded, as a uart_port.
  bool isLockEmbedded = false;
  /// The core holds the lock around whole callbacks, whatever they touch.
  bool isCores = false;
  /// It is stated, or the lock is plainly for the field and hardly any function lacks it.
  bool isPlain = false;

  [[nodiscard]] bool isStrong() const { return rule.weakBecause.empty(); }
};

/// Deduces which locks guard a field.
class RuleMiner {
public:
  /// With a threshold, only the share of calling contexts that hold a lock counts, as in RaceMiner.
  RuleMiner(const Contexts& contexts, std::optional<double> threshold);

  /// The best supported first.
  [[nodiscard]] std::vector<MinedRule> rulesFor(Text field, const std::vector<Use>& uses) const;
  /// Those that lack the lock, and could hold it.
  [[nodiscard]] std::vector<Use> withoutLock(const std::vector<Use>& uses, Text lock) const;

private:
  [[nodiscard]] std::set<Text> likeliestLocks(const std::vector<Use>& uses) const;
  [[nodiscard]] MinedRule weigh(Text field, Text lock, const std::vector<Use>& uses) const;
  [[nodiscard]] bool obeys(const Use& use, Text lock) const;
  [[nodiscard]] bool holdsAnotherInstance(const Use& use, Text lock) const;
  [[nodiscard]] unsigned countContexts(const std::vector<Use>& uses) const;
  [[nodiscard]] LockPlace placeOfLock(const MinedRule& mined) const;
  [[nodiscard]] std::string statedBy(const MinedRule& mined) const;
  void judge(MinedRule& mined) const;

  const Contexts& contexts_;
  const Program& program_;
  std::optional<double> threshold_;
  SectionWidths sections_;
  /// The locks that the scanned code takes or asserts itself, leaving out bits.
  std::set<Text> ownLocks_;
  std::set<Text> coreLocks_;
  /// For each function and lock: the objects that it takes it in. 0 if a callee does.
  std::map<std::pair<FunctionId, Text>, std::set<Index>> lockedObjects_;
};

} // namespace lockgap::scan
