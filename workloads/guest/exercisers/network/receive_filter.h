#pragma once

#include "network/interface.h"

namespace lockgap::guest {

// Each of these makes the driver reprogram its receive filter, and leaves the link alone.

void togglePromiscuousMode(const Interface& interface);

/// Toggles all-multicast mode, or adds or removes a multicast or a secondary unicast address.
void changeAddressFilter(const Interface& interface);

} // namespace lockgap::guest
