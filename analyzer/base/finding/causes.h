#pragma once

#include "analyzer/base/finding/finding.h"

namespace lockgap {

/// The findings that one fix would end.
struct Cause {
  /// The worst first. Never empty.
  std::vector<const Finding*> findings;

  /// It stands for them all: its severity and its advice are the cause's.
  [[nodiscard]] const Finding& worst() const { return *findings.front(); }
  [[nodiscard]] const std::string& id() const { return worst().cause; }
  /// Where the fix goes.
  [[nodiscard]] const Frame& place() const { return worst().accesses.at(worst().fixSide).place(); }
  /// Each once, the worst first.
  [[nodiscard]] std::vector<std::string> fields() const;
};

/// Gives a cause to each finding that has none. They must be sorted by harm, and advised.
void assignCauses(std::vector<Finding>& findings);

/// In the order of their first findings.
std::vector<Cause> causesOf(const std::vector<Finding>& findings);

} // namespace lockgap
