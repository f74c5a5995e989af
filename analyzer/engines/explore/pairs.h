#pragma once

#include "analyzer/engines/explore/search/memory_model.h"
#include "analyzer/engines/explore/symbols.h"

namespace lockgap::explore {

/// Keeps one example of each pair of instructions.
class PairSet {
public:
  void add(const Deed& first, const Deed& second);
  [[nodiscard]] size_t size() const { return pairs_.size(); }
  /// Finds the program's own lines for the new ones. To be called before their execution is undone.
  void locate(const Machine& machine, const Symbols& symbols);
  /// Without those on a spinlock's own word.
  [[nodiscard]] std::vector<AccessPair> describe(const Machine& machine,
                                                 const Symbols& symbols) const;

private:
  using Key = std::pair<Address, Address>;
  struct Side {
    ThreadId thread = 0;
    Operation operation;
    size_t programStep = 0;
    Address ownCode = 0;
  };

  std::map<Key, std::array<Side, 2>> pairs_;
  std::vector<Key> new_;
  /// Nearly every pair is one of the last few again.
  std::array<Key, 256> recent_{};
};

} // namespace lockgap::explore
