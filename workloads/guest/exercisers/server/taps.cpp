#include "common/descriptor.h"
#include "common/random.h"
#include "server/servers.h"

#include <linux/filter.h>
#include <linux/if.h>
#include <linux/if_tun.h>
#include <linux/sockios.h>

#include <array>
#include <vector>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

constexpr int tapFlags = IFF_TAP | IFF_NO_PI | IFF_VNET_HDR | IFF_MULTI_QUEUE;

/// Invalid if the driver refuses.
Descriptor openQueue(const std::string& name, int flags) {
  Descriptor queue("/dev/net/tun", O_RDWR | O_NONBLOCK);
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_flags = static_cast<short>(flags);
  return queue.request(TUNSETIFF, &request) ? std::move(queue) : Descriptor();
}

void forward(const Descriptor& from, const Descriptor& to) {
  thread_local std::vector<char> frame(70'000);
  while (from.becomesReadable(100ms))
    to.write(frame.data(), from.read(frame.data(), frame.size()));
}

/// Changes settings that leave the traffic alone.
void configure(const Descriptor& queue) {
  ifreq request{};
  for (const unsigned long query :
       std::array<unsigned long, 4>{TUNGETIFF, SIOCGIFHWADDR, TUNGETFEATURES, TUNGETVNETLE})
    queue.request(query, &request);
  int size = 0;
  if (queue.request(TUNGETSNDBUF, &size))
    queue.request(TUNSETSNDBUF, &size);
  if (queue.request(TUNGETVNETHDRSZ, &size))
    queue.request(TUNSETVNETHDRSZ, &size);
  queue.request(TUNSETOFFLOAD, oneIn(2) ? TUN_F_CSUM | TUN_F_TSO4 : 0);
  queue.request(TUNSETOWNER, 0);
  queue.request(TUNSETGROUP, 0);
  sock_filter acceptAll = BPF_STMT(BPF_RET | BPF_K, 0xffffffff);
  const sock_fprog program{1, &acceptAll};
  queue.request(TUNATTACHFILTER, &program);
  queue.request(TUNDETACHFILTER, &program);
  const int noProgram = -1;
  queue.request(oneIn(2) ? TUNSETSTEERINGEBPF : TUNSETFILTEREBPF, &noProgram);
}

void detachAndAttach(const Descriptor& queue) {
  for (const short action : {short{IFF_DETACH_QUEUE}, short{IFF_ATTACH_QUEUE}}) {
    ifreq request{};
    request.ifr_flags = action;
    queue.request(TUNSETQUEUE, &request);
  }
}

/// Makes a third interface, takes what the others must be spared, and destroys it.
void useSpare() {
  const Descriptor queue =
      openQueue("spare%d", randomChoice(std::array{IFF_TUN, IFF_TAP}) | (oneIn(2) ? IFF_NAPI : 0));
  // A header of flags and a count, and one address.
  const std::array<std::uint16_t, 5> filter = {TUN_FLT_ALLMULTI, 1, 2, 0, 1};
  queue.request(TUNSETTXFILTER, filter.data());
  ::fcntl(queue.number(), F_SETFL, O_NONBLOCK | O_ASYNC);
  for (const int on : {1, 0}) {
    queue.request(TUNSETPERSIST, on);
    queue.request(TUNSETCARRIER, &on);
    std::array<char, 64> packet{};
    queue.write(packet.data(), packet.size());
    queue.read(packet.data(), packet.size());
    std::this_thread::sleep_for(200ms);
  }
}

} // namespace

void serveTaps(Crew& crew, const Operands& /*operands*/) {
  // NAPI only for the end that gets no bulk data. Where GRO merges that, the kernel may leak the
  // queue's socket, which holds the module.
  const std::array local = {openQueue("local0", tapFlags | IFF_NAPI),
                            openQueue("local0", tapFlags | IFF_NAPI)};
  const std::array peer = {openQueue("peer0", tapFlags), openQueue("peer0", tapFlags)};
  require(local[1].valid() && peer[1].valid(), "make two interfaces");
  tellScript("ready");
  for (std::size_t queue = 0; queue < local.size(); ++queue) {
    crew.repeat(1ms, [&, queue] { forward(local.at(queue), peer[0]); });
    crew.repeat(1ms, [&, queue] { forward(peer.at(queue), local[0]); });
  }
  repeatOnceWorking(crew, 100ms, [&] { configure(oneIn(2) ? local[0] : peer[0]); });
  repeatOnceWorking(crew, 700ms, [&] { detachAndAttach(oneIn(2) ? local[1] : peer[1]); });
  repeatOnceWorking(crew, 700ms, useSpare);
  crew.finish();
}

} // namespace lockgap::guest
