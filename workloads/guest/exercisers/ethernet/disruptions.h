#pragma once

#include "ethernet/quirks.h"
#include "network/interface.h"

#include <vector>

namespace lockgap::guest {

/// An operation that may reset the device, drop the link or hold rtnl for long.
/// It restores whatever it changed, and passes over what the driver does not support.
struct Disruption {
  /// Reproducers name it.
  const char* name;
  void (*apply)(const Interface&);
};

/// All of them, the quick ones first so that a short run gets through the most.
std::vector<Disruption> disruptions(const Quirks& quirks);

} // namespace lockgap::guest
