#pragma once

#include "sound/card.h"

namespace lockgap::guest {

/// Opens a MIDI substream, sends or listens for a few notes, and closes it.
void runMidiSession(const Card& card, const Substream& substream);

} // namespace lockgap::guest
