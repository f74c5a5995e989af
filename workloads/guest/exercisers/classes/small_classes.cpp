#include "classes/sessions.h"
#include "common/random.h"
#include "network/frames.h"
#include "network/queries.h"
#include "network/receive_filter.h"

#include <linux/watchdog.h>

#include <array>
#include <stdexcept>

namespace lockgap::guest {

using namespace std::chrono_literals;

std::size_t useInterface(const Target& interface) {
  try {
    const Interface link(interface.folder.filename());
    link.setFlag(IFF_UP, true);
    for (int round = 0; round < 4; ++round) {
      sendAssortedFrame(link);
      makeQuickQuery(link);
    }
    togglePromiscuousMode(link);
    changeAddressFilter(link);
    readDriverStatistics(link);
    link.readProcStatistics();
  } catch (const std::runtime_error&) {
    // It has just left.
    return 0;
  }
  return 0;
}

std::size_t useWatchdog(const Target& watchdog) {
  const Descriptor file = watchdog.open();
  // Long enough to outlast a pause of the guest's.
  int seconds = randomBetween(120, 180);
  file.request(WDIOC_SETTIMEOUT, &seconds);
  for (const unsigned long request :
       {WDIOC_KEEPALIVE, WDIOC_GETSTATUS, WDIOC_GETBOOTSTATUS, WDIOC_GETTIMELEFT})
    file.request(request, &seconds);
  for (const int option : {WDIOS_DISABLECARD, WDIOS_ENABLECARD})
    file.request(WDIOC_SETOPTIONS, &option);
  // The letter that lets the close stop it.
  return file.write("V", 1);
}

std::size_t useUnknownNode(const Target& device) {
  const Descriptor file = device.open(oneIn(4) ? O_RDONLY | O_NONBLOCK : O_RDWR | O_NONBLOCK);
  ::fcntl(file.number(), F_SETFL, O_NONBLOCK | O_ASYNC);
  std::array<char, 64> data{};
  std::size_t moved = file.write("lockgap\n", 8);
  if (file.becomesReadable(10ms))
    moved += file.read(data.data(), data.size());
  ::fsync(file.number());
  return moved;
}

} // namespace lockgap::guest
