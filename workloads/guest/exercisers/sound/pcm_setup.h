#pragma once

#include "common/descriptor.h"

#include <cstddef>
#include <optional>

namespace lockgap::guest {

struct PcmLayout {
  std::size_t frameBytes;
  std::size_t bufferFrames;
};

/// Gives an open PCM a random format, channel count, rate and buffer among those that it supports.
std::optional<PcmLayout> configureAtRandom(const Descriptor& pcm);

} // namespace lockgap::guest
