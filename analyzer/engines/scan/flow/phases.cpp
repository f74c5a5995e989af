#include "analyzer/engines/scan/flow/phases.h"

#include <algorithm>

namespace lockgap::scan {

using Item = Phase::Item;

bool Phase::lets(Activities kind, summary::Text member) const {
  const auto item = std::ranges::find(items, member, &Item::member);
  return item == items.end() ? (running & kind) != 0 : item->isRunning;
}

bool Phase::includes(const Phase& other) const {
  const auto isLetHereToo = [&](const Item& item) {
    return lets(item.kind, item.member) || !other.lets(item.kind, item.member);
  };
  return (other.running & ~running) == 0 && std::ranges::all_of(items, isLetHereToo) &&
         std::ranges::all_of(other.items, isLetHereToo);
}

PhaseId Phases::intern(Phase phase) {
  phase.kept &= ~phase.running;
  std::erase_if(phase.items, [&](const Item& item) {
    return (phase.kept & item.kind) == 0 && item.isRunning == ((phase.running & item.kind) != 0);
  });
  std::ranges::sort(phase.items);
  const auto [entry, added] = numbers_.try_emplace(std::move(phase), phases_.size());
  if (added)
    phases_.push_back(&entry->first);
  return entry->second;
}

PhaseId Phases::followedBy(PhaseId id, PhaseId relative, bool removes) {
  if (relative == 0)
    return id;
  const Phase& first = *phases_[id];
  const Phase& then = *phases_[relative];
  const Activities stopped = removes ? then.stoppedOnRemoval : 0;
  Phase phase{static_cast<Activities>(first.kept & then.kept),
              static_cast<Activities>(((first.running & then.kept) | then.running) & ~stopped), 0,
              then.items};
  if (first.kept != 0)
    phase.stoppedOnRemoval = (first.stoppedOnRemoval & ~then.running) | then.stoppedOnRemoval;
  for (const Item& item : first.items) {
    if ((then.kept & ~stopped & item.kind) != 0 &&
        std::ranges::count(then.items, item.member, &Item::member) == 0)
      phase.items.push_back(item);
  }
  return intern(std::move(phase));
}

PhaseId Phases::joined(PhaseId a, PhaseId b) {
  if (a == b)
    return a;
  const Phase& one = *phases_[a];
  const Phase& two = *phases_[b];
  Phase phase{static_cast<Activities>((one.kept | one.running) & (two.kept | two.running)),
              static_cast<Activities>(one.running & two.running),
              static_cast<Activities>(one.stoppedOnRemoval | two.stoppedOnRemoval)};
  for (const auto& [from, other] : {std::pair(&one, &two), std::pair(&two, &one)}) {
    for (const Item& item : from->items) {
      if ((!item.isRunning || other->lets(item.kind, item.member)) &&
          std::ranges::count(phase.items, item) == 0)
        phase.items.push_back(item);
    }
  }
  return intern(std::move(phase));
}

} // namespace lockgap::scan
