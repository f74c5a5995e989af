#include "network/frames.h"

#include "common/random.h"

#include <linux/if_ether.h>

#include <vector>

namespace lockgap::guest {
namespace {

void appendBigEndian(std::vector<std::uint8_t>& frame, std::uint16_t value) {
  frame.push_back(static_cast<std::uint8_t>(value >> 8U));
  frame.push_back(static_cast<std::uint8_t>(value));
}

} // namespace

void sendAssortedFrame(const Interface& interface) {
  std::vector<std::uint8_t> frame(ETH_ALEN, 0xff);
  if (oneIn(2))
    frame = {0x03, 0, 0, 0, 0, static_cast<std::uint8_t>(randomBetween(1, 16))};
  frame.insert(frame.end(), {0x02, 0, 0, 0, 1, 0});
  if (oneIn(4)) {
    appendBigEndian(frame, ETH_P_8021Q);
    appendBigEndian(frame, exercisedVlan);
  }
  appendBigEndian(frame, ETH_P_802_EX1);
  // Drivers pad short frames and often copy them, so give those an even chance.
  const std::size_t longest = oneIn(2) ? ETH_ZLEN : ETH_FRAME_LEN;
  frame.resize(randomBetween(frame.size() + 1, longest));
  interface.send(frame);
}

} // namespace lockgap::guest
