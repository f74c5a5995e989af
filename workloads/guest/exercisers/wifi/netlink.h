#pragma once

#include <libmnl/libmnl.h>

#include <cstdint>
#include <functional>
#include <memory>

namespace lockgap::guest {

/// A socket for one family of generic netlink, in the network namespace where it was made.
class GenericNetlink {
public:
  /// Adds a request's attributes, with mnl_attr_put() and its kin.
  using Fill = std::function<void(nlmsghdr*)>;

  /// Throws if the kernel has no family of that name.
  explicit GenericNetlink(const char* family);

  /// Sends a request and reads to the end of the answer. True if the kernel accepted it.
  bool exchange(std::uint8_t command, const Fill& fill, bool dump = false) const;

private:
  bool exchange(std::uint16_t family, std::uint8_t command, const Fill& fill, bool dump,
                mnl_cb_t onAnswer, void* data) const;

  std::unique_ptr<mnl_socket, decltype(&mnl_socket_close)> socket_;
  std::uint16_t family_ = 0;
};

} // namespace lockgap::guest
