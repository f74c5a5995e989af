#include "analyzer/engines/scan/locksets.h"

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
  return with(id, {lock, mode, old != nullptr && old->mode <= Mode::Shared});
}

LocksetId Locksets::afterUnlock(LocksetId id, Text lock) {
  const Hold* old = find(id, lock);
  if (old != nullptr && old->isDouble)
    return with(id, {lock, old->mode, false});
  return without(id, lock);
}

LocksetId Locksets::joined(LocksetId a, LocksetId b) {
  if (a == b)
    return a;
  std::vector<Hold> holds;
  for (const Hold& hold : *sets_[a]) {
    const Hold* other = find(b, hold.lock);
    const bool agree = other != nullptr && other->mode == hold.mode;
    holds.push_back(
        {hold.lock, agree ? hold.mode : Mode::Perhaps, agree && hold.isDouble && other->isDouble});
  }
  for (const Hold& hold : *sets_[b]) {
    if (find(a, hold.lock) == nullptr)
      holds.push_back({hold.lock, Mode::Perhaps, false});
  }
  return intern(std::move(holds));
}

LocksetId Locksets::changedLike(LocksetId id, LocksetId before, LocksetId after) {
  if (before == after)
    return id;
  if (id == before)
    return after;
  for (const Hold& hold : *sets_[before]) {
    if (find(after, hold.lock) == nullptr)
      id = without(id, hold.lock);
  }
  for (const Hold& hold : *sets_[after]) {
    if (const Hold* old = find(before, hold.lock); old == nullptr || *old != hold)
      id = with(id, hold);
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
