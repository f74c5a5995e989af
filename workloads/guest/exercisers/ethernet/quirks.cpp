#include "ethernet/quirks.h"

#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string>

namespace lockgap::guest {

Quirks quirksFromEnvironment() {
  const char* setting = std::getenv("ETHERNET_QUIRKS");
  std::istringstream words(setting != nullptr ? setting : "");
  Quirks quirks;
  for (std::string word; words >> word;) {
    if (word == "fixed-rings")
      quirks.fixedRings = true;
    else if (word == "slow-filter")
      quirks.slowFilter = true;
    else
      throw std::runtime_error("unknown quirk " + word +
                               " in ETHERNET_QUIRKS; use fixed-rings or slow-filter");
  }
  return quirks;
}

} // namespace lockgap::guest
