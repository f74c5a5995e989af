#include "rdma/object_churn.h"

#include "common/random.h"

namespace lockgap::guest {
namespace {

constexpr unsigned churnedQueueDepth = 16;

void churnSharedReceiveQueue(const ProtectionDomain& domain) {
  ibv_srq_init_attr shape{};
  shape.attr = {.max_wr = churnedQueueDepth, .max_sge = 1, .srq_limit = 0};
  const SharedReceiveQueue queue(ibv_create_srq(domain.get(), &shape));
  if (!queue)
    return;
  ibv_srq_attr attributes{.max_wr = 2 * churnedQueueDepth, .max_sge = 1, .srq_limit = 1};
  ibv_modify_srq(queue.get(), &attributes, IBV_SRQ_MAX_WR | IBV_SRQ_LIMIT);
  ibv_query_srq(queue.get(), &attributes);
}

void churnMulticastQueue(const ProtectionDomain& domain) {
  const CompletionQueue completions(
      ibv_create_cq(domain->context, churnedQueueDepth, nullptr, nullptr, 0));
  if (!completions)
    return;
  ibv_qp_init_attr shape{};
  shape.send_cq = shape.recv_cq = completions.get();
  shape.cap.max_send_wr = shape.cap.max_recv_wr = churnedQueueDepth;
  shape.cap.max_send_sge = shape.cap.max_recv_sge = 1;
  shape.qp_type = IBV_QPT_UD;
  const QueuePair queues(ibv_create_qp(domain.get(), &shape));
  if (!queues)
    return;
  ibv_gid group{};
  group.raw[0] = 0xff;
  group.raw[1] = 0x0e;
  group.raw[sizeof group.raw - 1] = static_cast<std::uint8_t>(randomBetween(1, 2));
  if (ibv_attach_mcast(queues.get(), &group, 0) == 0)
    ibv_detach_mcast(queues.get(), &group, 0);
}

} // namespace

void churnObjects(const Port& port, const Port& peer) {
  const ProtectionDomain domain(ibv_alloc_pd(port.context()));
  if (!domain)
    return;
  ibv_ah_attr route = port.routeTo(peer);
  const AddressHandle address(ibv_create_ah(domain.get(), &route));
  if (ibv_mw* window = ibv_alloc_mw(domain.get(), oneIn(2) ? IBV_MW_TYPE_1 : IBV_MW_TYPE_2))
    ibv_dealloc_mw(window);
  churnSharedReceiveQueue(domain);
  churnMulticastQueue(domain);
}

} // namespace lockgap::guest
