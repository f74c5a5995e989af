#include "analyzer/engines/explore/pairs.h"

namespace lockgap::explore {

void PairSet::add(ThreadId firstThread, const Operation& first, ThreadId secondThread,
                  const Operation& second) {
  const Key key(first.code, second.code);
  Key& recent = recent_[(key.first * 31 + key.second) % recent_.size()];
  if (std::exchange(recent, key) != key)
    pairs_.try_emplace(key, std::array{Side(firstThread, first), Side(secondThread, second)});
}

std::vector<AccessPair> PairSet::describe(const Machine& machine, const Symbols& symbols) const {
  const auto sideOf = [&](const Side& side) {
    const auto& [thread, operation] = side;
    return AccessPair::Side{
        operation.kind == Operation::Kind::Store || operation.kind == Operation::Kind::Atomic,
        thread, symbols.variableAt(operation.address), symbols.placeOf(operation.code)};
  };
  std::vector<AccessPair> described;
  for (const auto& [key, sides] : pairs_) {
    if (sides[0].first == sides[1].first || !machine.isSpinlock(sides[0].second.address))
      described.push_back({sideOf(sides[0]), sideOf(sides[1])});
  }
  return described;
}

} // namespace lockgap::explore
