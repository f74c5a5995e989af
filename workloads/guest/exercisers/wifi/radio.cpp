#include "wifi/radio.h"

#include "common/random.h"

#include <linux/nl80211.h>

#include <array>
#include <optional>
#include <vector>

namespace lockgap::guest {
namespace {

// Channels 1 to 11 are open to active scans in every regulatory domain.
constexpr int lastChannel = 11;

std::uint32_t megahertzOf(int channel) {
  return static_cast<std::uint32_t>(2407 + 5 * channel);
}

GenericNetlink connectBeside(const Interface& interface) {
  std::optional<GenericNetlink> netlink;
  interface.inNamespace([&] { netlink.emplace(NL80211_GENL_NAME); });
  return std::move(netlink).value();
}

void putScanRequest(nlmsghdr* request) {
  nlattr* frequencies = mnl_attr_nest_start(request, NL80211_ATTR_SCAN_FREQUENCIES);
  std::uint16_t position = 0;
  for (int channel = randomBetween(1, 5); channel <= lastChannel; channel += randomBetween(3, 8))
    mnl_attr_put_u32(request, ++position, megahertzOf(channel));
  mnl_attr_nest_end(request, frequencies);
  // With no network name, not even the empty one, a scan only listens, and takes longer.
  if (oneIn(8))
    return;
  nlattr* names = mnl_attr_nest_start(request, NL80211_ATTR_SCAN_SSIDS);
  mnl_attr_put(request, 1, 0, "");
  mnl_attr_nest_end(request, names);
}

GenericNetlink::Fill numbers(std::vector<std::pair<std::uint16_t, std::uint32_t>> attributes) {
  return [attributes = std::move(attributes)](nlmsghdr* request) {
    for (const auto& [type, value] : attributes)
      mnl_attr_put_u32(request, type, value);
  };
}

} // namespace

Radio::Radio(const Interface& interface)
    : interface_(&interface), netlink_(connectBeside(interface)) {}

bool Radio::command(std::uint8_t number, const GenericNetlink::Fill& fill, bool dump) const {
  const auto withInterface = [&](nlmsghdr* request) {
    if (fill)
      fill(request);
    mnl_attr_put_u32(request, NL80211_ATTR_IFINDEX,
                     static_cast<std::uint32_t>(interface_->index()));
  };
  return netlink_.exchange(number, withInterface, dump);
}

bool Radio::scan() const {
  return command(NL80211_CMD_TRIGGER_SCAN, putScanRequest);
}

void Radio::visitChannel() const {
  constexpr std::uint32_t milliseconds = 20;
  command(NL80211_CMD_REMAIN_ON_CHANNEL,
          numbers({{NL80211_ATTR_WIPHY_FREQ, megahertzOf(randomBetween(1, lastChannel))},
                   {NL80211_ATTR_DURATION, milliseconds}}));
}

void Radio::query() const {
  constexpr std::array dumps{NL80211_CMD_GET_STATION, NL80211_CMD_GET_SURVEY, NL80211_CMD_GET_SCAN};
  constexpr std::array singles{NL80211_CMD_GET_INTERFACE, NL80211_CMD_GET_POWER_SAVE};
  if (oneIn(4))
    command(randomChoice(singles));
  else
    command(randomChoice(dumps), {}, true);
}

void Radio::changeSetting() const {
  switch (randomBetween(0, 3)) {
  case 0:
    command(
        NL80211_CMD_SET_POWER_SAVE,
        numbers({{NL80211_ATTR_PS_STATE, oneIn(4) ? NL80211_PS_ENABLED : NL80211_PS_DISABLED}}));
    break;
  case 1:
    command(NL80211_CMD_SET_WIPHY,
            numbers({{NL80211_ATTR_WIPHY_TX_POWER_SETTING, NL80211_TX_POWER_LIMITED},
                     {NL80211_ATTR_WIPHY_TX_POWER_LEVEL, 100 * randomBetween(10U, 20U)}}));
    break;
  case 2:
    command(NL80211_CMD_SET_WIPHY,
            numbers({{NL80211_ATTR_WIPHY_RTS_THRESHOLD, randomBetween(256U, 2347U)}}));
    break;
  default:
    command(NL80211_CMD_SET_WIPHY,
            numbers({{NL80211_ATTR_WIPHY_FRAG_THRESHOLD, oneIn(4) ? 1024 : ~0U}}));
  }
}

} // namespace lockgap::guest
