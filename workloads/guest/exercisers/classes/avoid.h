#pragma once

#include <cstdlib>
#include <cstring>

namespace lockgap::guest {

/// Whether the profile's `avoid` names this disturbance.
inline bool avoids(const char* disturbance) {
  static const char* const avoided = std::getenv("LOCKGAP_AVOID");
  return avoided != nullptr && std::strstr(avoided, disturbance) != nullptr;
}

} // namespace lockgap::guest
