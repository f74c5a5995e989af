#include "rdma/endpoint.h"

#include "common/crew.h"
#include "common/random.h"

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t memoryBytes = 8192;
constexpr int batchSize = 4;
constexpr int queueDepth = 4 * batchSize;

template <typename Object> Object* required(Object* object, const char* what) {
  if (object == nullptr)
    throw std::system_error(errno, std::generic_category(), std::string("cannot create ") + what);
  return object;
}

void modify(const QueuePair& queues, ibv_qp_attr attributes, int mask) {
  if (const int error = ibv_modify_qp(queues.get(), &attributes, IBV_QP_STATE | mask))
    throw std::system_error(error, std::generic_category(), "cannot connect a queue pair");
}

bool isAtomic(ibv_wr_opcode operation) {
  return operation == IBV_WR_ATOMIC_CMP_AND_SWP || operation == IBV_WR_ATOMIC_FETCH_AND_ADD;
}

bool consumesReceive(ibv_wr_opcode operation) {
  return operation == IBV_WR_SEND || operation == IBV_WR_SEND_WITH_IMM ||
         operation == IBV_WR_RDMA_WRITE_WITH_IMM;
}

} // namespace

Endpoint::Endpoint(const Port& port)
    : port_(&port), memory_(memoryBytes / sizeof(std::uint64_t)),
      domain_(required(ibv_alloc_pd(port.context()), "a protection domain")),
      region_(required(ibv_reg_mr(domain_.get(), memory_.data(), memoryBytes, fullAccess),
                       "a memory region")),
      events_(required(ibv_create_comp_channel(port.context()), "a completion channel")),
      completions_(
          required(ibv_create_cq(port.context(), 2 * queueDepth, nullptr, events_.get(), 0),
                   "a completion queue")) {
  ::fcntl(events_->fd, F_SETFL, O_NONBLOCK);
  ibv_qp_init_attr shape{};
  shape.send_cq = shape.recv_cq = completions_.get();
  shape.cap = {.max_send_wr = queueDepth,
               .max_recv_wr = queueDepth,
               .max_send_sge = 1,
               .max_recv_sge = 1,
               .max_inline_data = 0};
  shape.qp_type = IBV_QPT_RC;
  shape.sq_sig_all = 1;
  queues_.reset(required(ibv_create_qp(domain_.get(), &shape), "a queue pair"));
}

void Endpoint::connectTo(const Endpoint& peer) const {
  ibv_qp_attr attributes{};
  attributes.qp_state = IBV_QPS_INIT;
  attributes.port_num = Port::number;
  attributes.qp_access_flags = fullAccess;
  modify(queues_, attributes, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);

  attributes.qp_state = IBV_QPS_RTR;
  attributes.ah_attr = port_->routeTo(*peer.port_);
  attributes.path_mtu = IBV_MTU_1024;
  attributes.dest_qp_num = peer.queues_->qp_num;
  attributes.max_dest_rd_atomic = batchSize;
  attributes.min_rnr_timer = 12;
  modify(queues_, attributes,
         IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
             IBV_QP_MIN_RNR_TIMER);

  attributes.qp_state = IBV_QPS_RTS;
  attributes.timeout = 14;
  attributes.retry_cnt = attributes.rnr_retry = 7;
  attributes.max_rd_atomic = batchSize;
  modify(queues_, attributes,
         IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
             IBV_QP_MAX_QP_RD_ATOMIC);
}

std::size_t Endpoint::transferTo(const Endpoint& peer) const {
  constexpr std::array operations{IBV_WR_SEND,
                                  IBV_WR_SEND_WITH_IMM,
                                  IBV_WR_RDMA_WRITE,
                                  IBV_WR_RDMA_WRITE_WITH_IMM,
                                  IBV_WR_RDMA_READ,
                                  IBV_WR_ATOMIC_CMP_AND_SWP,
                                  IBV_WR_ATOMIC_FETCH_AND_ADD};
  int receives = 0;
  for (int count = 0; count < batchSize; ++count) {
    const ibv_wr_opcode operation = randomChoice(operations);
    // Sending first now and then finds the receiver not ready, which makes the driver retry.
    const bool early = consumesReceive(operation) && !oneIn(16);
    if (early)
      peer.postReceive();
    post(peer, operation,
         isAtomic(operation) ? sizeof(std::uint64_t) : randomBetween(1U, memoryBytes / 2));
    if (consumesReceive(operation) && !early)
      peer.postReceive();
    receives += consumesReceive(operation) ? 1 : 0;
  }
  return awaitCompletions(batchSize) + peer.awaitCompletions(receives);
}

void Endpoint::interfere() const {
  ibv_req_notify_cq(completions_.get(), 0);
  ibv_qp_attr attributes{};
  ibv_qp_init_attr shape{};
  ibv_query_qp(queues_.get(), &attributes, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_RQ_PSN, &shape);
  if (oneIn(8)) {
    attributes.min_rnr_timer = static_cast<std::uint8_t>(randomBetween(8, 14));
    ibv_modify_qp(queues_.get(), &attributes, IBV_QP_MIN_RNR_TIMER);
  }
  if (oneIn(32))
    ibv_resize_cq(completions_.get(), randomBetween(2, 8) * queueDepth);
}

void Endpoint::postReceive() const {
  ibv_sge room{reinterpret_cast<std::uintptr_t>(memory_.data()), memoryBytes, region_->lkey};
  ibv_recv_wr request{.wr_id = 0, .next = nullptr, .sg_list = &room, .num_sge = 1};
  ibv_recv_wr* refused = nullptr;
  ibv_post_recv(queues_.get(), &request, &refused);
}

void Endpoint::post(const Endpoint& peer, ibv_wr_opcode operation, std::uint32_t length) const {
  ibv_sge data{reinterpret_cast<std::uintptr_t>(memory_.data()), length, region_->lkey};
  const auto remote = reinterpret_cast<std::uintptr_t>(peer.memory_.data());
  ibv_send_wr request{};
  // The completion hands this back, and so says how much moved; a receive's is zero.
  request.wr_id = length;
  request.sg_list = &data;
  request.num_sge = 1;
  request.opcode = operation;
  if (isAtomic(operation))
    request.wr.atomic = {
        .remote_addr = remote, .compare_add = 1, .swap = 0, .rkey = peer.region_->rkey};
  else
    request.wr.rdma = {.remote_addr = remote, .rkey = peer.region_->rkey};
  ibv_send_wr* refused = nullptr;
  ibv_post_send(queues_.get(), &request, &refused);
}

std::size_t Endpoint::awaitCompletions(int count) const {
  const Clock::time_point giveUp = Clock::now() + 500ms;
  std::size_t bytes = 0;
  while (count > 0 && Clock::now() < giveUp) {
    ibv_wc completion{};
    if (ibv_poll_cq(completions_.get(), 1, &completion) == 1) {
      --count;
      bytes += completion.status == IBV_WC_SUCCESS ? completion.wr_id : 0;
      continue;
    }
    // A completion may slip in before the request; the timeout covers for its lost event.
    constexpr int timeoutMilliseconds = 5;
    ibv_req_notify_cq(completions_.get(), 0);
    pollfd channel{.fd = events_->fd, .events = POLLIN, .revents = 0};
    ::poll(&channel, 1, timeoutMilliseconds);
    discardEvents();
  }
  discardEvents();
  return bytes;
}

void Endpoint::discardEvents() const {
  ibv_cq* queue = nullptr;
  void* context = nullptr;
  while (ibv_get_cq_event(events_.get(), &queue, &context) == 0)
    ibv_ack_cq_events(queue, 1);
}

} // namespace lockgap::guest
