#pragma once

#include "rdma/port.h"

namespace lockgap::guest {

/// Creates, queries, changes and destroys the kinds of object that a connection does not use:
/// address handles, memory windows, shared receive queues and multicast datagram queues.
void churnObjects(const Port& port, const Port& peer);

} // namespace lockgap::guest
