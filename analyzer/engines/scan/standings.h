#pragma once

#include "analyzer/engines/scan/filters/filter.h"

namespace lockgap::scan {

/// Weighs what speaks for reporting an access that lacks a rule's lock, before any filter.
class Standings {
public:
  /// With a threshold, only the rules above it count, or above half of it for a function that
  /// takes the lock itself.
  Standings(const Contexts& contexts, std::optional<double> threshold)
      : contexts_(contexts), program_(contexts.program()), threshold_(threshold) {}

  /// The best that it can have, wherever its object is.
  [[nodiscard]] Standing atBest(const MinedRule& mined, const Use& offender) const;
  [[nodiscard]] Standing of(const MinedRule& mined, const Side& offender) const;

private:
  [[nodiscard]] bool observes(const Use& use) const;

  const Contexts& contexts_;
  const Program& program_;
  std::optional<double> threshold_;
};

} // namespace lockgap::scan
