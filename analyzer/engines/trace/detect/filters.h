#pragma once

#include "analyzer/engines/trace/detect/trace.h"

#include <map>

namespace lockgap {

/// Decides which candidates the default view leaves out. None is dropped: each gets a reason.
class Filters {
public:
  explicit Filters(const Trace& trace);

  [[nodiscard]] Hidden whyHidden(const RaceCandidate& candidate) const;

private:
  /// Where the candidates of two sites were seen.
  struct Cpus {
    bool apart = false;
    bool odd = false;
    bool even = false;
  };

  [[nodiscard]] bool isOnPerCpuData(const RaceCandidate& candidate) const;
  [[nodiscard]] Hidden whyNoRace(const RaceCandidate& candidate, bool wasStalled) const;

  const Trace& trace_;
  std::map<std::pair<const Site*, const Site*>, Cpus> cpus_;
};

/// Whether a rule says what the core holds around the callback that this access was reached from.
bool entersThroughKnownCallback(const Trace& trace, const AccessClass& access);

} // namespace lockgap
