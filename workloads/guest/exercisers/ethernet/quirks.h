#pragma once

namespace lockgap::guest {

/// What a device or its driver cannot take.
struct Quirks {
  /// Resizing the rings makes the kernel warn.
  bool fixedRings = false;
  /// Reception stops for a while after each change to the receive filter.
  bool slowFilter = false;
};

/// Parses ETHERNET_QUIRKS, a list of `fixed-rings` and `slow-filter`.
Quirks quirksFromEnvironment();

} // namespace lockgap::guest
