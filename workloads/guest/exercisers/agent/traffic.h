#pragma once

#include "network/interface.h"

namespace lockgap::guest {

/// Whether lib/network.sh has made a namespace for the other end of a link.
bool hasPeer();

/// Sends a short TCP stream and some datagrams to the peer's address, in pieces of any size.
void streamToPeer(const Interface& local);

} // namespace lockgap::guest
