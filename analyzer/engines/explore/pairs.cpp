#include "analyzer/engines/explore/pairs.h"

namespace lockgap::explore {

void PairSet::add(const Deed& first, const Deed& second) {
  const Key key(first.operation.code, second.operation.code);
  Key& recent = recent_[(key.first * 31 + key.second) % recent_.size()];
  if (std::exchange(recent, key) == key || pairs_.contains(key))
    return;
  pairs_[key] = {Side{first.thread, first.operation, first.programStep},
                 Side{second.thread, second.operation, second.programStep}};
  new_.push_back(key);
}

void PairSet::locate(const Machine& machine, const Symbols& symbols) {
  for (const Key& key : std::exchange(new_, {})) {
    for (Side& side : pairs_[key]) {
      // A replay may have started again since.
      const bool isPast =
          side.programStep < machine.history().size() &&
          machine.history()[side.programStep].before.operation.code == side.operation.code;
      side.ownCode =
          isPast ? symbols.ownCodeFor(side.operation.code, machine.momentAt(side.programStep))
                 : side.operation.code;
    }
  }
}

std::vector<AccessPair> PairSet::describe(const Machine& machine, const Symbols& symbols) const {
  const auto sideOf = [&](const Side& side) {
    const Operation& operation = side.operation;
    return AccessPair::Side{operation.kind == Operation::Kind::Store ||
                                operation.kind == Operation::Kind::Atomic,
                            side.thread, symbols.variableAt(operation.address),
                            symbols.placeOf(operation.code, side.ownCode)};
  };
  std::vector<AccessPair> described;
  for (const auto& [key, sides] : pairs_) {
    if (sides[0].thread == sides[1].thread || !machine.isSpinlock(sides[0].operation.address))
      described.push_back({sideOf(sides[0]), sideOf(sides[1])});
  }
  return described;
}

} // namespace lockgap::explore
