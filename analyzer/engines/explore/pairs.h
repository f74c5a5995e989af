#pragma once

#include "analyzer/engines/explore/process/machine.h"
#include "analyzer/engines/explore/search/memory_model.h"
#include "analyzer/engines/explore/symbols.h"

namespace lockgap::explore {

/// Keeps one example of each pair of instructions.
class PairSet {
public:
  void add(ThreadId firstThread, const Operation& first, ThreadId secondThread,
           const Operation& second);
  void clear() { *this = {}; }
  /// Without those on a spinlock's own word.
  [[nodiscard]] std::vector<AccessPair> describe(const Machine& machine,
                                                 const Symbols& symbols) const;

private:
  using Key = std::pair<Address, Address>;
  using Side = std::pair<ThreadId, Operation>;

  std::map<Key, std::array<Side, 2>> pairs_;
  /// Nearly every pair is one of the last few again.
  std::array<Key, 256> recent_{};
};

} // namespace lockgap::explore
