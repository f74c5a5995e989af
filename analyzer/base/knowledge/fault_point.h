#pragma once

#include "runtime-kmod/abi.h"

#include <cstdint>
#include <string_view>

namespace lockgap::knowledge {

/// A fault point is named like `e100_open:kzalloc#1`: the first call of kzalloc() in that function.
/// The name outlasts line shifts, and is the same with and without the other instrumentation.
inline std::uint32_t idOfFaultPoint(std::string_view name) {
  return static_cast<std::uint32_t>(lockgap_key_of_name(name.data(), name.size())) | 1U;
}

} // namespace lockgap::knowledge
