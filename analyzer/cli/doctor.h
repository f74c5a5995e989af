#pragma once

#include <string>
#include <vector>

namespace lockgap {

struct Check {
  std::string name;
  bool passed;
  /// False for what only makes runs faster, or serves one command or profile.
  bool required;
  std::string detail;
  std::string fix;
};

/// Looks at what lockgap needs from this machine. Fetches and builds nothing.
std::vector<Check> examineMachine();

} // namespace lockgap
