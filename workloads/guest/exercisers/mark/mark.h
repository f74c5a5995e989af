#pragma once

#include <array>

namespace lockgap::guest {

/// A no-op that no compiler emits. The benchmarks' QEMU plugin counts from one to the next.
inline constexpr std::array<unsigned char, 7> markInstruction{0x0f, 0x1f, 0x80, 'l', 'g', 'a', 'p'};

} // namespace lockgap::guest
