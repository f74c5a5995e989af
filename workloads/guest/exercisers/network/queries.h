#pragma once

#include "network/interface.h"

namespace lockgap::guest {

/// What `ethtool -S` fetches.
void readDriverStatistics(const Interface& interface);

/// Makes one of the queries that hold rtnl only briefly, chosen at random.
void makeQuickQuery(const Interface& interface);

/// Dumps the registers and the start of the EEPROMs. Drivers sleep in these, holding rtnl.
void dumpHardwareState(const Interface& interface);

} // namespace lockgap::guest
