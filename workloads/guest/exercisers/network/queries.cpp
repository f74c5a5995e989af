#include "network/queries.h"

#include "common/random.h"
#include "network/ethtool.h"

#include <linux/mii.h>
#include <linux/net_tstamp.h>
#include <linux/sockios.h>

#include <array>

namespace lockgap::guest {
namespace {

// The kernel does not ask how large the buffer is, and a count may grow between two calls.
constexpr std::size_t mostEntries = 2048;

/// Queries that need nothing but their command number.
constexpr std::array plainQueries = std::to_array<std::uint32_t>(
    {ETHTOOL_GSET, ETHTOOL_GDRVINFO, ETHTOOL_GWOL, ETHTOOL_GMSGLVL, ETHTOOL_GLINK,
     ETHTOOL_GCOALESCE, ETHTOOL_GRINGPARAM, ETHTOOL_GPAUSEPARAM, ETHTOOL_GPFLAGS, ETHTOOL_GCHANNELS,
     ETHTOOL_GET_TS_INFO, ETHTOOL_GEEE, ETHTOOL_GRXRINGS, ETHTOOL_GRXCLSRLCNT, ETHTOOL_GFECPARAM,
     ETHTOOL_GMODULEINFO, ETHTOOL_GET_DUMP_FLAG, ETHTOOL_GRSSH});

void makePlainQuery(const Interface& interface) {
  constexpr std::size_t largestAnswer = 512;
  EthtoolMessage<ethtool_value>(randomChoice(plainQueries), largestAnswer).sendTo(interface);
}

void readStrings(const Interface& interface) {
  EthtoolMessage<ethtool_gstrings> strings(ETHTOOL_GSTRINGS, mostEntries * ETH_GSTRING_LEN);
  strings->string_set = randomChoice(std::array{ETH_SS_TEST, ETH_SS_STATS, ETH_SS_PRIV_FLAGS});
  strings.sendTo(interface);
}

void readReceiveHashing(const Interface& interface) {
  ethtool_rxnfc fields{};
  fields.flow_type = randomChoice(std::array{TCP_V4_FLOW, UDP_V4_FLOW, TCP_V6_FLOW, IPV4_FLOW});
  ethtoolSet(interface, ETHTOOL_GRXFH, fields);

  EthtoolMessage<ethtool_rxfh> table(ETHTOOL_GRSSH, mostEntries * sizeof(std::uint32_t));
  // The first call fills in the sizes, the second the table and the key.
  if (table.sendTo(interface))
    table.sendTo(interface);
}

void readPhyRegister(const Interface& interface) {
  ifreq arguments{};
  if (!interface.request(SIOCGMIIPHY, arguments))
    return;
  reinterpret_cast<mii_ioctl_data*>(&arguments.ifr_ifru)->reg_num =
      randomBetween<std::uint16_t>(MII_BMCR, MII_EXPANSION);
  interface.request(SIOCGMIIREG, arguments);
}

void readTimestamping(const Interface& interface) {
  hwtstamp_config config{};
  ifreq arguments{};
  arguments.ifr_data = reinterpret_cast<char*>(&config);
  interface.request(SIOCGHWTSTAMP, arguments);
}

} // namespace

void readDriverStatistics(const Interface& interface) {
  thread_local EthtoolMessage<ethtool_stats> statistics(ETHTOOL_GSTATS,
                                                        mostEntries * sizeof(std::uint64_t));
  statistics->n_stats = 0;
  statistics.sendTo(interface);
}

void makeQuickQuery(const Interface& interface) {
  constexpr std::array otherQueries{readStrings, readReceiveHashing, readPhyRegister,
                                    readTimestamping};
  if (oneIn(4))
    randomChoice(otherQueries)(interface);
  else
    makePlainQuery(interface);
}

void dumpHardwareState(const Interface& interface) {
  const ethtool_drvinfo sizes = driverInfo(interface);
  EthtoolMessage<ethtool_regs> registers(ETHTOOL_GREGS, sizes.regdump_len);
  registers->len = sizes.regdump_len;
  registers.sendTo(interface);

  // Many EEPROMs are read one bit at a time.
  constexpr std::uint32_t eepromBytes = 16;
  for (const std::uint32_t command : {ETHTOOL_GEEPROM, ETHTOOL_GMODULEEEPROM}) {
    EthtoolMessage<ethtool_eeprom> eeprom(command, eepromBytes);
    eeprom->len = eepromBytes;
    eeprom.sendTo(interface);
  }
}

} // namespace lockgap::guest
