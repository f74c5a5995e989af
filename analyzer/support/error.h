#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace lockgap {

/// The one way to fail: what went wrong on which input, and what the user can do about it.
/// The command line prints both and exits with status 2.
class Error : public std::runtime_error {
public:
  Error(const std::string& cause, std::string nextStep)
      : std::runtime_error(cause), nextStep_(std::move(nextStep)) {}

  [[nodiscard]] const std::string& nextStep() const { return nextStep_; }

private:
  std::string nextStep_;
};

} // namespace lockgap
