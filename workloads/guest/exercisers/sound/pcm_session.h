#pragma once

#include "sound/card.h"

#include <cstddef>

namespace lockgap::guest {

/// Takes a substream through a short life: open, configure, start, pause, move about, stop, close.
/// Returns the bytes that the device played or captured; none if it was busy.
std::size_t runPcmSession(const Card& card, const Substream& substream);

} // namespace lockgap::guest
