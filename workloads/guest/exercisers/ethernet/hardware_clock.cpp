#include "ethernet/hardware_clock.h"

#include "common/random.h"
#include "network/ethtool.h"

#include <linux/ptp_clock.h>
#include <sys/timex.h>

#include <ctime>
#include <string>

namespace lockgap::guest {
namespace {

/// The kernel's encoding of a clock device's descriptor as a clock id.
clockid_t clockIdOf(const Descriptor& device) {
  return static_cast<clockid_t>(~static_cast<unsigned>(device.number()) << 3U | 3U);
}

} // namespace

void exerciseHardwareClock(const Interface& interface) {
  const auto timestamping = ethtoolGet<ethtool_ts_info>(interface, ETHTOOL_GET_TS_INFO);
  if (!timestamping || timestamping->phc_index < 0)
    return;
  const Descriptor device("/dev/ptp" + std::to_string(timestamping->phc_index), O_RDWR);
  if (!device.valid())
    return;
  ptp_sys_offset_extended offset{};
  offset.n_samples = 1;
  device.request(PTP_SYS_OFFSET_EXTENDED, &offset);

  const clockid_t clock = clockIdOf(device);
  timespec now{};
  if (::clock_gettime(clock, &now) == 0 && oneIn(4))
    ::clock_settime(clock, &now);

  timex adjustment{};
  adjustment.modes = oneIn(2) ? ADJ_FREQUENCY : ADJ_SETOFFSET;
  adjustment.freq = randomBetween(-65536L, 65536L);
  adjustment.time.tv_usec = randomBetween(1L, 1000L);
  ::clock_adjtime(clock, &adjustment);
}

} // namespace lockgap::guest
