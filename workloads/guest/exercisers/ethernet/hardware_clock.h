#pragma once

#include "network/interface.h"

namespace lockgap::guest {

/// Reads the interface's PTP clock, then steps, sets or tunes it. Does nothing if it has none.
void exerciseHardwareClock(const Interface& interface);

} // namespace lockgap::guest
