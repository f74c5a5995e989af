#include "agent/traffic.h"

#include "common/random.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <vector>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

Descriptor internetSocket(int type) {
  return Descriptor(::socket(AF_INET, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

} // namespace

bool hasPeer() {
  return ::access("/run/netns/peer", F_OK) == 0;
}

void streamToPeer(const Interface& local) {
  local.setFlag(IFF_UP, true);
  Descriptor listener;
  Interface("peer/lo").inNamespace([&] { listener = internetSocket(SOCK_STREAM); });
  sockaddr_in peer{};
  auto* address = reinterpret_cast<sockaddr*>(&peer);
  socklen_t length = sizeof peer;
  ::listen(listener.number(), 1);
  ::getsockname(listener.number(), address, &length);
  peer.sin_addr.s_addr = ::inet_addr("192.0.2.2");

  constexpr std::size_t largest = 60000;
  std::vector<char> bytes(largest);
  const auto someSize = [&] { return randomBetween<std::size_t>(1, oneIn(2) ? 1400 : largest); };
  ::sendto(internetSocket(SOCK_DGRAM).number(), bytes.data(), someSize() / 8, 0, address, length);

  const Descriptor sender = internetSocket(SOCK_STREAM);
  if ((::connect(sender.number(), address, length) != 0 && errno != EINPROGRESS) ||
      !listener.becomesReadable(100ms))
    return;
  const Descriptor receiver(::accept4(listener.number(), nullptr, nullptr, SOCK_NONBLOCK));
  for (int piece = randomBetween(2, 12); piece > 0; --piece) {
    sender.write(bytes.data(), someSize());
    if (!receiver.becomesReadable(30ms))
      break;
    receiver.read(bytes.data(), bytes.size());
  }
  // A reset, so that nothing is left to send once the step is over.
  const linger abrupt{1, 0};
  ::setsockopt(sender.number(), SOL_SOCKET, SO_LINGER, &abrupt, sizeof abrupt);
}

} // namespace lockgap::guest
