#pragma once

#include "analyzer/engines/trace/detect/trace.h"

#include <string>

namespace lockgap {

/// Two access classes that raced, on the way to becoming a finding.
struct Race {
  std::string variable;
  /// The side that lacks the lock.
  const AccessClass* offender = nullptr;
  const AccessClass* other = nullptr;
  Evidence evidence = Evidence::Predicted;
  Hidden hidden = Hidden::No;
};

} // namespace lockgap
