#pragma once

#include "network/interface.h"
#include "wifi/netlink.h"

#include <cstdint>

namespace lockgap::guest {

/// An nl80211 connection to one wireless interface, for one thread at a time.
class Radio {
public:
  explicit Radio(const Interface& interface);
  /// A copy has a socket of its own, so that each thread reads only its own answers.
  Radio(const Radio& other) : Radio(*other.interface_) {}
  Radio(Radio&&) = default;
  Radio& operator=(const Radio&) = delete;
  Radio& operator=(Radio&&) = delete;
  ~Radio() = default;

  /// Starts a scan of a few channels. False while one is under way, or if the role allows none.
  [[nodiscard]] bool scan() const;

  /// Leaves the operating channel for a moment, as P2P does.
  void visitChannel() const;

  /// Asks for stations, the survey, scan results or another piece of state, chosen at random.
  void query() const;

  /// Changes transmit power, power saving or a threshold, chosen at random.
  void changeSetting() const;

private:
  bool command(std::uint8_t number, const GenericNetlink::Fill& fill = {}, bool dump = false) const;

  const Interface* interface_;
  GenericNetlink netlink_;
};

} // namespace lockgap::guest
