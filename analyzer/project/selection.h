#pragma once

#include "analyzer/base/finding/report.h"

namespace lockgap {

/// Which findings of a saved report to hand on. A finding must fit one value of each list that has
/// any.
struct Selection {
  /// Or their first digits.
  std::vector<std::string> ids;
  std::vector<std::string> causes;
  /// Shell patterns, as in a suppression.
  std::vector<std::string> fields;
  std::vector<std::string> files;
  std::vector<std::string> severities;
  std::vector<std::string> evidence;

  /// Takes out and counts the others. Fails if an id or a cause is not in the report.
  void applyTo(Report& report) const;
};

} // namespace lockgap
