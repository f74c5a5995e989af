#pragma once

#include "network/interface.h"

namespace lockgap::guest {

/// The VLAN that tagged frames belong to.
inline constexpr int exercisedVlan = 7;

/// Sends what a TCP stream never does: a broadcast or multicast frame of any size, maybe tagged.
void sendAssortedFrame(const Interface& interface);

} // namespace lockgap::guest
