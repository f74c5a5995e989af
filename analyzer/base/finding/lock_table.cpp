#include "analyzer/base/finding/lock_table.h"

#include <algorithm>

namespace lockgap {
namespace {

LockTable::Key keyOf(const Access& access) {
  return {access.place().function, access.field, access.isWrite};
}

void intersect(LockTable::Locks& locks, const LockTable::Locks& others) {
  std::erase_if(locks, [&](const std::string& lock) { return !others.contains(lock); });
}

} // namespace

void LockTable::note(const Key& key, const Locks& locks) {
  intersect(rows_.try_emplace(key, locks).first->second, locks);
}

void LockTable::complete(const LockTable& older) {
  std::map<Key, Locks> missing = older.rows_;
  std::erase_if(missing, [&](const auto& row) { return hasFunction(row.first.function); });
  rows_.merge(missing);
}

void LockTable::forgetUnlocked(const std::string& function, const std::string& field) {
  for (const bool isWrite : {false, true}) {
    if (const auto row = rows_.find({function, field, isWrite});
        row != rows_.end() && row->second.empty())
      rows_.erase(row);
  }
}

bool LockTable::hasRangeIn(const std::string& function, const std::string& field) const {
  for (size_t dot = field.find('.'); dot != std::string::npos; dot = field.find('.', dot + 1)) {
    if (locksAt(function, field.substr(0, dot)))
      return true;
  }
  return false;
}

bool LockTable::isHeldElsewhere(const std::string& lock, const std::string& field,
                                const std::string& function) const {
  return std::ranges::any_of(rows_, [&](const auto& row) {
    return row.first.field == field && row.first.function != function && row.second.contains(lock);
  });
}

bool LockTable::isHeldIn(const std::string& function, const std::string& lock) const {
  return std::ranges::any_of(rows_, [&](const auto& row) {
    return row.first.function == function && row.second.contains(lock);
  });
}

bool LockTable::hasFunction(const std::string& function) const {
  const auto first = rows_.lower_bound({function, "", false});
  return first != rows_.end() && first->first.function == function;
}

bool LockTable::has(const Access& access) const {
  return rows_.contains(keyOf(access));
}

bool LockTable::hasLostLock(const Access& access) const {
  const auto row = rows_.find(keyOf(access));
  return row != rows_.end() && !std::ranges::all_of(row->second, [&](const std::string& lock) {
           return access.holds(lock);
         });
}

std::optional<LockTable::Locks> LockTable::locksAt(const std::string& function,
                                                   const std::string& field) const {
  std::optional<Locks> locks;
  for (const bool isWrite : {false, true}) {
    const auto row = rows_.find({function, field, isWrite});
    if (row != rows_.end() && locks)
      intersect(*locks, row->second);
    else if (row != rows_.end())
      locks = row->second;
  }
  return locks;
}

} // namespace lockgap
