#pragma once

#include <string>

namespace lockgap {

inline constexpr const char* oldestKernel = "6.1";

/// Whether a release, such as 5.10.0-30-amd64, comes before the oldest that lockgap knows.
bool isTooOld(const std::string& release);

} // namespace lockgap
