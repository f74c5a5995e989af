#pragma once

#include "analyzer/base/finding/rule.h"
#include "analyzer/engines/scan/field_uses.h"

namespace lockgap::scan {

struct MinedRule {
  Text lock = 0;
  Rule rule;
  std::vector<Use> obeying;
  /// Those without the lock that some obeying use could run beside.
  std::vector<Use> lacking;
  unsigned lockedSites = 0;
  unsigned sites = 0;
  /// The threshold is met by lines of source too, and not only by calling contexts.
  bool holdsAtMostSites = false;
  /// Too few contexts obey it, but the lock is plainly meant for the field. So it holds for a
  /// function that takes the lock itself and then leaves the access outside.
  bool bindsItsTakers = false;
};

/// Deduces which locks guard a field, from the share of calling contexts that hold each.
class RuleMiner {
public:
  RuleMiner(const Contexts& contexts, double threshold);

  /// The best supported first.
  [[nodiscard]] std::vector<MinedRule> rulesFor(Text field, const std::vector<Use>& uses) const;

private:
  [[nodiscard]] MinedRule weigh(Text field, Text lock, const std::vector<Use>& uses) const;
  [[nodiscard]] bool holdsAnotherInstance(const Use& use, Text lock) const;
  [[nodiscard]] unsigned countContexts(const std::vector<Use>& uses) const;
  [[nodiscard]] LockPlace placeOfLock(Text field, const MinedRule& mined) const;
  [[nodiscard]] std::string statedBy(const MinedRule& mined) const;
  [[nodiscard]] bool handles(NodeId node, Text lock) const;
  [[nodiscard]] unsigned widthOf(NodeId start, Text lock) const;
  [[nodiscard]] unsigned narrowestSection(const MinedRule& mined) const;
  void judge(Text field, MinedRule& mined) const;

  const Contexts& contexts_;
  const Program& program_;
  double threshold_;
  /// The locks that the scanned code takes or asserts itself, leaving out bits.
  std::set<Text> ownLocks_;
  std::set<Text> coreLocks_;
  mutable std::map<std::pair<NodeId, Text>, unsigned> widths_;
};

} // namespace lockgap::scan
