#include "ethernet/disruptions.h"

#include "common/impatience.h"
#include "ethernet/xdp.h"
#include "network/ethtool.h"
#include "network/frames.h"
#include "network/queries.h"

#include <linux/if_ether.h>
#include <linux/if_vlan.h>
#include <linux/mii.h>
#include <linux/net_tstamp.h>
#include <linux/sockios.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace lockgap::guest {
namespace {

void letTrafficPass() {
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

void changeWakeOnLan(const Interface& interface) {
  changeAndRestore<ethtool_wolinfo>(interface, ETHTOOL_GWOL, ETHTOOL_SWOL, [](auto& wake) {
    wake.wolopts = (wake.wolopts ^ WAKE_MAGIC) & wake.supported;
  });
}

void changeMessageLevel(const Interface& interface) {
  changeAndRestore<ethtool_value>(interface, ETHTOOL_GMSGLVL, ETHTOOL_SMSGLVL,
                                  [](auto& level) { level.data = level.data == 0 ? 1 : 0; });
}

void changePrivateFlags(const Interface& interface) {
  changeAndRestore<ethtool_value>(interface, ETHTOOL_GPFLAGS, ETHTOOL_SPFLAGS,
                                  [](auto& flags) { flags.data ^= 1U; });
}

void changeCoalescing(const Interface& interface) {
  changeAndRestore<ethtool_coalesce>(
      interface, ETHTOOL_GCOALESCE, ETHTOOL_SCOALESCE,
      [](auto& coalescing) { coalescing.rx_coalesce_usecs += 100; }, letTrafficPass);
}

void changeEnergySaving(const Interface& interface) {
  changeAndRestore<ethtool_eee>(interface, ETHTOOL_GEEE, ETHTOOL_SEEE,
                                [](auto& saving) { saving.eee_enabled ^= 1U; });
}

void changePauseFrames(const Interface& interface) {
  changeAndRestore<ethtool_pauseparam>(interface, ETHTOOL_GPAUSEPARAM, ETHTOOL_SPAUSEPARAM,
                                       [](auto& pause) {
                                         pause.autoneg = 0;
                                         pause.rx_pause ^= 1U;
                                       });
}

void changeRings(const Interface& interface) {
  changeAndRestore<ethtool_ringparam>(interface, ETHTOOL_GRINGPARAM, ETHTOOL_SRINGPARAM,
                                      [](auto& rings) {
                                        rings.rx_pending /= 2;
                                        rings.tx_pending /= 2;
                                      });
}

void changeChannels(const Interface& interface) {
  changeAndRestore<ethtool_channels>(
      interface, ETHTOOL_GCHANNELS, ETHTOOL_SCHANNELS, [](auto& channels) {
        channels.combined_count = channels.combined_count == 1 ? channels.max_combined : 1;
      });
}

/// Flips every offload that can be flipped at once, as each change may cost a reset.
void changeFeatures(const Interface& interface) {
  constexpr std::uint32_t mostBlocks = 8;
  EthtoolMessage<ethtool_gfeatures> current(ETHTOOL_GFEATURES,
                                            mostBlocks * sizeof(ethtool_get_features_block));
  current->size = mostBlocks;
  if (!current.sendTo(interface))
    return;
  EthtoolMessage<ethtool_sfeatures> wanted(ETHTOOL_SFEATURES,
                                           mostBlocks * sizeof(ethtool_set_features_block));
  wanted->size = std::min(current->size, mostBlocks);
  for (const std::uint32_t flipped : {~0U, 0U}) {
    for (std::uint32_t block = 0; block < wanted->size; ++block) {
      const ethtool_get_features_block& features = current->features[block];
      wanted->features[block] = {.valid = features.available,
                                 .requested = features.requested ^ flipped};
    }
    wanted.sendTo(interface);
    letTrafficPass();
  }
}

void changeTimestamping(const Interface& interface) {
  for (hwtstamp_config config : {hwtstamp_config{0, HWTSTAMP_TX_ON, HWTSTAMP_FILTER_ALL},
                                 hwtstamp_config{0, HWTSTAMP_TX_OFF, HWTSTAMP_FILTER_NONE}}) {
    ifreq arguments{};
    arguments.ifr_data = reinterpret_cast<char*>(&config);
    interface.request(SIOCSHWTSTAMP, arguments);
  }
}

void rewritePhyRegister(const Interface& interface) {
  ifreq arguments{};
  if (!interface.request(SIOCGMIIPHY, arguments))
    return;
  auto* phy = reinterpret_cast<mii_ioctl_data*>(&arguments.ifr_ifru);
  phy->reg_num = MII_ADVERTISE;
  if (!interface.request(SIOCGMIIREG, arguments))
    return;
  phy->val_in = phy->val_out;
  interface.request(SIOCSMIIREG, arguments);
}

void addAndRemoveVlan(const Interface& interface) {
  vlan_ioctl_args add{};
  add.cmd = ADD_VLAN_CMD;
  add.u.VID = exercisedVlan;
  interface.name().copy(add.device1, sizeof add.device1 - 1);
  if (!interface.socket().request(SIOCSIFVLAN, &add))
    return;
  letTrafficPass();
  vlan_ioctl_args remove{};
  remove.cmd = DEL_VLAN_CMD;
  (interface.name() + '.' + std::to_string(exercisedVlan))
      .copy(remove.device1, sizeof remove.device1 - 1);
  interface.socket().request(SIOCSIFVLAN, &remove);
}

void changeMacAddress(const Interface& interface) {
  ifreq original{};
  if (!interface.request(SIOCGIFHWADDR, original))
    return;
  ifreq changed = original;
  changed.ifr_hwaddr.sa_data[ETH_ALEN - 2] ^= 1;
  if (interface.request(SIOCSIFHWADDR, changed))
    interface.request(SIOCSIFHWADDR, original);
}

void changeMtu(const Interface& interface) {
  ifreq original{};
  if (!interface.request(SIOCGIFMTU, original))
    return;
  // Jumbo frames have receive paths of their own; fall back to a size that every driver takes.
  for (const int mtu : {4000, 1400}) {
    ifreq changed{};
    changed.ifr_mtu = mtu;
    if (interface.request(SIOCSIFMTU, changed))
      break;
  }
  letTrafficPass();
  interface.request(SIOCSIFMTU, original);
}

void passTrafficThroughXdp(const Interface& interface) {
  const Descriptor attachment = attachPassingXdpProgram(interface);
  if (attachment.valid())
    letTrafficPass();
}

void blinkLed(const Interface& interface) {
  const Impatience impatience;
  ethtoolSet(interface, ETHTOOL_PHYS_ID, ethtool_value{.cmd = 0, .data = 1});
}

void restartNegotiation(const Interface& interface) {
  ethtoolSet(interface, ETHTOOL_NWAY_RST, ethtool_value{});
}

void cycleLink(const Interface& interface) {
  interface.setFlag(IFF_UP, false);
  letTrafficPass();
  interface.setFlag(IFF_UP, true);
}

void runSelfTest(const Interface& interface) {
  const std::uint32_t tests = driverInfo(interface).testinfo_len;
  if (tests == 0)
    return;
  EthtoolMessage<ethtool_test> test(ETHTOOL_TEST, tests * sizeof(std::uint64_t));
  test->flags = ETH_TEST_FL_OFFLINE;
  const Impatience impatience;
  test.sendTo(interface);
}

/// With negotiation on, a link test may wait seconds for it to finish.
void selfTestAtForcedSpeed(const Interface& interface) {
  changeAndRestore<ethtool_cmd>(
      interface, ETHTOOL_GSET, ETHTOOL_SSET,
      [](auto& link) {
        link.autoneg = AUTONEG_DISABLE;
        link.duplex = DUPLEX_FULL;
        link.eth_tp_mdix_ctrl = ETH_TP_MDI_INVALID;
        ethtool_cmd_speed_set(&link, SPEED_100);
      },
      [&] { runSelfTest(interface); });
}

} // namespace

std::vector<Disruption> disruptions(const Quirks& quirks) {
  std::vector<Disruption> all{{"dump", dumpHardwareState},
                              {"wake-on-lan", changeWakeOnLan},
                              {"message-level", changeMessageLevel},
                              {"private-flags", changePrivateFlags},
                              {"coalescing", changeCoalescing},
                              {"timestamping", changeTimestamping},
                              {"phy-register", rewritePhyRegister},
                              {"address", changeMacAddress},
                              {"blink", blinkLed},
                              {"vlan", addAndRemoveVlan},
                              {"xdp", passTrafficThroughXdp},
                              {"channels", changeChannels},
                              {"down-and-up", cycleLink},
                              {"rings", changeRings},
                              {"mtu", changeMtu},
                              {"features", changeFeatures},
                              {"pause-frames", changePauseFrames},
                              {"energy-saving", changeEnergySaving},
                              {"negotiate", restartNegotiation},
                              {"self-test", selfTestAtForcedSpeed}};
  if (quirks.fixedRings)
    std::erase_if(all, [](const Disruption& each) { return each.apply == changeRings; });
  return all;
}

} // namespace lockgap::guest
