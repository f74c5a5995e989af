#pragma once

#include "analyzer/base/support/text.h"

#include <stdexcept>
#include <string>

namespace lockgap {

/// The one way to fail: what went wrong on which input, and what the user can do about it.
/// The command line prints both and exits with status 2.
class Error : public std::runtime_error {
public:
  /// The cause and the next step are one line each, whatever names they hold. `quotation` is an
  /// excerpt() of another program's output, to go below the cause.
  Error(const std::string& cause, const std::string& nextStep, const std::string& quotation = "")
      : std::runtime_error(printable(cause) + (quotation.empty() ? "" : ":\n" + quotation)),
        nextStep_(printable(nextStep)) {}

  [[nodiscard]] const std::string& nextStep() const { return nextStep_; }

private:
  std::string nextStep_;
};

} // namespace lockgap
