#include "network/receive_filter.h"

#include "common/random.h"

#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <sys/socket.h>

namespace lockgap::guest {
namespace {

// Socket memberships, not interface flags: writing the flags back could undo another thread's
// link change, and the kernel drops memberships when the exerciser ends.
void setMembership(const Interface& interface, packet_mreq membership, bool member) {
  membership.mr_ifindex = interface.index();
  ::setsockopt(interface.socket().number(), SOL_PACKET,
               member ? PACKET_ADD_MEMBERSHIP : PACKET_DROP_MEMBERSHIP, &membership,
               sizeof membership);
}

void enterAndLeave(const Interface& interface, unsigned short mode) {
  packet_mreq membership{};
  membership.mr_type = mode;
  setMembership(interface, membership, true);
  setMembership(interface, membership, false);
}

} // namespace

void togglePromiscuousMode(const Interface& interface) {
  enterAndLeave(interface, PACKET_MR_PROMISC);
}

void changeAddressFilter(const Interface& interface) {
  if (oneIn(4)) {
    enterAndLeave(interface, PACKET_MR_ALLMULTI);
    return;
  }
  // A driver without a unicast filter stays promiscuous while it has a secondary address.
  const bool unicast = oneIn(4);
  packet_mreq membership{};
  membership.mr_type = unicast ? PACKET_MR_UNICAST : PACKET_MR_MULTICAST;
  membership.mr_alen = ETH_ALEN;
  membership.mr_address[0] = unicast ? 0x02 : 0x03;
  membership.mr_address[ETH_ALEN - 1] = static_cast<unsigned char>(randomBetween(1, 16));
  setMembership(interface, membership, unicast || oneIn(2));
  if (unicast)
    setMembership(interface, membership, false);
}

} // namespace lockgap::guest
