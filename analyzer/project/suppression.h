#pragma once

#include "analyzer/base/finding/finding.h"

namespace lockgap {

/// Shell patterns, of which an empty one fits anything.
struct Suppression {
  std::string field;
  std::string function;
  std::string file;
  /// The file and line that it stands on.
  std::string origin;

  /// The function and the file must fit one and the same side.
  [[nodiscard]] bool covers(const Finding& finding) const;
};

} // namespace lockgap
