#pragma once

#include "rdma/port.h"
#include "rdma/verbs.h"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lockgap::guest {

/// One end of a reliable connection, with its own memory and completion queue.
class Endpoint {
public:
  explicit Endpoint(const Port& port);

  void connectTo(const Endpoint& peer) const;

  /// Posts a few sends, writes, reads and atomics, chosen at random, and waits for them.
  /// Returns the bytes of those that succeeded.
  [[nodiscard]] std::size_t transferTo(const Endpoint& peer) const;

  /// What another thread may do meanwhile: ask for a completion event, query and tune the queues.
  void interfere() const;

private:
  void postReceive() const;
  void post(const Endpoint& peer, ibv_wr_opcode operation, std::uint32_t length) const;
  [[nodiscard]] std::size_t awaitCompletions(int count) const;
  void discardEvents() const;

  const Port* port_;
  std::vector<std::uint64_t> memory_;
  ProtectionDomain domain_;
  MemoryRegion region_;
  CompletionChannel events_;
  CompletionQueue completions_;
  QueuePair queues_;
};

} // namespace lockgap::guest
