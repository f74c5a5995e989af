#include "analyzer/engines/scan/flow/locksets.h"

#include <algorithm>

namespace lockgap::scan {

using summary::Text;
using Mode = Hold::Mode;

LocksetId Locksets::intern(std::vector<Hold> holds) {
  std::ranges::sort(holds);
  const auto [entry, added] = numbers_.try_emplace(std::move(holds), sets_.size());
  if (added)
    sets_.push_back(&entry->first);
  return entry->second;
}

const Hold* Locksets::find(LocksetId id, Text lock) const {
  const auto hold = std::ranges::find(*sets_[id], lock, &Hold::lock);
  return hold == sets_[id]->end() ? nullptr : &*hold;
}

LocksetId Locksets::with(LocksetId id, Hold hold) {
  std::vector<Hold> holds = *sets_[id];
  std::erase_if(holds, [&](const Hold& old) { return old.lock == hold.lock; });
  holds.push_back(hold);
  return intern(std::move(holds));
}

LocksetId Locksets::without(LocksetId id, Text lock) {
  std::vector<Hold> holds = *sets_[id];
  const size_t erased = std::erase_if(holds, [&](const Hold& hold) { return hold.lock == lock; });
  return erased == 0 ? id : intern(std::move(holds));
}

LocksetId Locksets::afterLock(LocksetId id, Text lock, Mode mode) {
  const Hold* old = find(id, lock);
  return with(id, {lock, mode, old != nullptr && old->isHeld(),
                   old != nullptr && (old->mode == Mode::Released || old->replacesCallers)});
}

LocksetId Locksets::afterUnlock(LocksetId id, Text lock) {
  const Hold* old = find(id, lock);
  if (old != nullptr && old->isDouble)
    return with(id, {lock, old->mode, false, old->replacesCallers});
  if (old == nullptr || old->mode == Mode::Released || old->replacesCallers)
    return with(id, {lock, Mode::Released});
  return without(id, lock);
}

LocksetId Locksets::joined(LocksetId a, LocksetId b) {
  if (a == b)
    return a;
  const auto endsCallers = [](const Hold* hold) {
    return hold != nullptr && (hold->mode == Mode::Released || hold->replacesCallers);
  };
  std::vector<Hold> holds;
  for (const Hold& hold : *sets_[a]) {
    const Hold* other = find(b, hold.lock);
    if (other != nullptr && other->mode == hold.mode)
      holds.push_back({hold.lock, hold.mode, hold.isDouble && other->isDouble,
                       hold.replacesCallers || other->replacesCallers});
    else
      holds.push_back({hold.lock, Mode::Perhaps, false, endsCallers(&hold) || endsCallers(other)});
  }
  for (const Hold& hold : *sets_[b]) {
    if (find(a, hold.lock) == nullptr)
      holds.push_back({hold.lock, Mode::Perhaps, false, endsCallers(&hold)});
  }
  return intern(std::move(holds));
}

LocksetId Locksets::followedBy(LocksetId id, LocksetId relative, const Rename& rename) {
  for (Hold hold : *sets_[relative]) {
    hold.lock = rename(hold.lock);
    const Hold* old = find(id, hold.lock);
    if (hold.mode == Mode::Released) {
      // The caller may have taken it through a pointer that has no name.
      id = afterUnlock(id, old == nullptr && find(id, 0) != nullptr ? 0 : hold.lock);
    } else if (hold.isHeld() && !hold.replacesCallers) {
      id = afterLock(id, hold.lock, hold.mode);
    } else if (old != nullptr && hold.replacesCallers) {
      id = with(id, {hold.lock, hold.mode, false, old->replacesCallers});
    } else if (old == nullptr || old->mode == Mode::Initialising) {
      id = with(id, hold);
    }
  }
  return id;
}

LocksetId Locksets::absolute(LocksetId id) {
  for (const Hold& hold : *sets_[id]) {
    if (hold.mode == Mode::Released)
      id = without(id, hold.lock);
    else if (hold.replacesCallers)
      id = with(id, {hold.lock, hold.mode, hold.isDouble});
  }
  return id;
}

bool Locksets::exclude(LocksetId a, LocksetId b) const {
  return std::ranges::any_of(*sets_[a], [&](const Hold& hold) {
    const Hold* other = hold.lock == 0 ? nullptr : find(b, hold.lock);
    return other != nullptr && (hold.mode != Mode::Shared || other->mode != Mode::Shared);
  });
}

} // namespace lockgap::scan
