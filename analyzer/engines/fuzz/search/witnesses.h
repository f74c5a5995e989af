#pragma once

#include "analyzer/engines/fuzz/search/aims.h"

namespace lockgap::fuzz {

/// A finding that stalls have neither witnessed nor refuted.
struct Unsettled {
  std::string id;
  Severity severity = Severity::Unclear;
  std::set<SitePair> sites;
};

/// Has those findings stalled, with the actions of both sides running over and over.
class Witnesses {
public:
  explicit Witnesses(const Aims& aims) : aims_(aims) {}

  /// In place of those before.
  void take(std::vector<Unsettled> findings) { findings_ = std::move(findings); }
  [[nodiscard]] bool empty() const;
  /// For one that has had the fewest tries, for its harm. There must be one.
  Trial next();

private:
  [[nodiscard]] unsigned triesOf(const Unsettled& finding) const;

  const Aims& aims_;
  std::vector<Unsettled> findings_;
  std::map<std::string, unsigned> tries_;
};

} // namespace lockgap::fuzz
