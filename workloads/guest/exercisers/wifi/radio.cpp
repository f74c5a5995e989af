#include "wifi/radio.h"

#include "common/random.h"

#include <linux/netlink.h>
#include <linux/nl80211.h>
#include <sys/socket.h>

#include <array>
#include <stdexcept>

namespace lockgap::guest {
namespace {

// Channels 1 to 11 are open to active scans in every regulatory domain.
constexpr int lastChannel = 11;

std::uint32_t megahertzOf(int channel) {
  return static_cast<std::uint32_t>(2407 + 5 * channel);
}

Descriptor openNetlinkBeside(const Interface& interface) {
  Descriptor socket;
  interface.inNamespace(
      [&] { socket = Descriptor(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC)); });
  return socket;
}

} // namespace

Radio::Radio(const Interface& interface)
    : interface_(&interface), socket_(openNetlinkBeside(interface)),
      family_(resolveFamily(socket_, NL80211_GENL_NAME)) {
  if (family_ == 0)
    throw std::runtime_error("the kernel offers no nl80211");
}

bool Radio::command(std::uint8_t number, Attributes attributes, bool dump) const {
  attributes.add(NL80211_ATTR_IFINDEX, static_cast<std::uint32_t>(interface_->index()));
  return exchange(socket_, {.family = family_, .command = number, .dump = dump}, attributes);
}

bool Radio::scan() const {
  Attributes frequencies;
  std::uint16_t position = 0;
  for (int channel = randomBetween(1, 5); channel <= lastChannel; channel += randomBetween(3, 8))
    frequencies.add(++position, megahertzOf(channel));
  Attributes attributes;
  attributes.nest(NL80211_ATTR_SCAN_FREQUENCIES, frequencies);
  // With no network name, not even the empty one, a scan only listens, and takes longer.
  if (!oneIn(8))
    attributes.nest(NL80211_ATTR_SCAN_SSIDS, Attributes().addBytes(1, {}));
  return command(NL80211_CMD_TRIGGER_SCAN, attributes);
}

void Radio::visitChannel() const {
  constexpr std::uint32_t milliseconds = 20;
  command(NL80211_CMD_REMAIN_ON_CHANNEL,
          Attributes()
              .add(NL80211_ATTR_WIPHY_FREQ, megahertzOf(randomBetween(1, lastChannel)))
              .add(NL80211_ATTR_DURATION, milliseconds));
}

void Radio::query() const {
  constexpr std::array dumps{NL80211_CMD_GET_STATION, NL80211_CMD_GET_SURVEY, NL80211_CMD_GET_SCAN};
  constexpr std::array singles{NL80211_CMD_GET_INTERFACE, NL80211_CMD_GET_POWER_SAVE};
  if (oneIn(4))
    command(randomChoice(singles), {});
  else
    command(randomChoice(dumps), {}, true);
}

void Radio::changeSetting() const {
  Attributes setting;
  switch (randomBetween(0, 3)) {
  case 0:
    setting.add(NL80211_ATTR_PS_STATE, oneIn(4) ? NL80211_PS_ENABLED : NL80211_PS_DISABLED);
    command(NL80211_CMD_SET_POWER_SAVE, setting);
    return;
  case 1:
    setting.add(NL80211_ATTR_WIPHY_TX_POWER_SETTING, NL80211_TX_POWER_LIMITED)
        .add(NL80211_ATTR_WIPHY_TX_POWER_LEVEL, 100 * randomBetween(10U, 20U));
    break;
  case 2:
    setting.add(NL80211_ATTR_WIPHY_RTS_THRESHOLD, randomBetween(256U, 2347U));
    break;
  default:
    setting.add(NL80211_ATTR_WIPHY_FRAG_THRESHOLD, oneIn(4) ? 1024 : ~0U);
  }
  command(NL80211_CMD_SET_WIPHY, setting);
}

} // namespace lockgap::guest
