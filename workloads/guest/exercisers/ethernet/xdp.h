#pragma once

#include "common/descriptor.h"
#include "network/interface.h"

namespace lockgap::guest {

/// Hands the driver an XDP program that lets every frame pass, until the result is closed.
/// The result is invalid if the driver has no XDP support of its own.
Descriptor attachPassingXdpProgram(const Interface& interface);

} // namespace lockgap::guest
