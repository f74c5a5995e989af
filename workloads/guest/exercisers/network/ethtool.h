#pragma once

#include "network/interface.h"

#include <linux/ethtool.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace lockgap::guest {

/// An ethtool command: its header, then room for the array that the kernel appends to it.
template <typename Header> class EthtoolMessage {
public:
  EthtoolMessage(std::uint32_t command, std::size_t trailingBytes)
      : words_((sizeof(Header) + trailingBytes) / sizeof(std::uint64_t) + 1) {
    (*this)->cmd = command;
  }

  Header* operator->() { return reinterpret_cast<Header*>(words_.data()); }
  bool sendTo(const Interface& interface) { return interface.ethtool(words_.data()); }

private:
  std::vector<std::uint64_t> words_;
};

/// The answer to a fixed-size query, if the driver supports it.
template <typename Settings>
std::optional<Settings> ethtoolGet(const Interface& interface, std::uint32_t command) {
  Settings settings{};
  settings.cmd = command;
  if (!interface.ethtool(&settings))
    return std::nullopt;
  return settings;
}

template <typename Settings>
bool ethtoolSet(const Interface& interface, std::uint32_t command, Settings settings) {
  settings.cmd = command;
  return interface.ethtool(&settings);
}

/// Applies `change` to a group of settings, runs `meanwhile`, and puts the settings back.
template <typename Settings, typename Change, typename Action = void (*)()>
void changeAndRestore(
    const Interface& interface, std::uint32_t get, std::uint32_t set, Change change,
    Action meanwhile = [] {}) {
  const std::optional<Settings> original = ethtoolGet<Settings>(interface, get);
  if (!original)
    return;
  Settings changed = *original;
  change(changed);
  const bool accepted = ethtoolSet(interface, set, changed);
  meanwhile();
  if (accepted)
    ethtoolSet(interface, set, *original);
}

/// The sizes of the driver's variable-length answers; all zero if it does not say.
inline ethtool_drvinfo driverInfo(const Interface& interface) {
  return ethtoolGet<ethtool_drvinfo>(interface, ETHTOOL_GDRVINFO).value_or(ethtool_drvinfo{});
}

} // namespace lockgap::guest
