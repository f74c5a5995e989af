#pragma once

#include "common/descriptor.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lockgap::guest {

/// The attributes of a generic netlink request.
class Attributes {
public:
  Attributes& addBytes(std::uint16_t type, std::span<const std::byte> payload);
  Attributes& add(std::uint16_t type, std::uint32_t value) {
    return addBytes(type, std::as_bytes(std::span(&value, 1)));
  }
  Attributes& nest(std::uint16_t type, const Attributes& inner);

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

private:
  std::vector<std::byte> bytes_;
};

struct NetlinkRequest {
  std::uint16_t family = 0;
  std::uint8_t command = 0;
  bool dump = false;
};

/// Sends a request and reads to the end of the answer. True if the kernel accepted it.
bool exchange(const Descriptor& socket, NetlinkRequest request, const Attributes& attributes);

/// The number of a generic netlink family, or 0 if the kernel has none of that name.
std::uint16_t resolveFamily(const Descriptor& socket, std::span<const char> terminatedName);

} // namespace lockgap::guest
