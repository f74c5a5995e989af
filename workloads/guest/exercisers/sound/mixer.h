#pragma once

#include "sound/card.h"

#include <sound/asound.h>

#include <vector>

namespace lockgap::guest {

std::vector<snd_ctl_elem_id> listControls(const Card& card);

/// Reads a control with its description and dB scale, and gives it a random value if it takes one.
void exerciseControl(const Card& card, const snd_ctl_elem_id& id);

} // namespace lockgap::guest
