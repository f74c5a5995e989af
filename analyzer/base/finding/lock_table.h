#pragma once

#include "analyzer/base/finding/finding.h"

#include <map>
#include <set>

namespace lockgap {

/// Every field that each function of a driver touches, whether it ran or not, with the driver's own
/// locks that it is sure to hold there. Two of them show whose locking has changed.
class LockTable {
public:
  struct Key {
    std::string function;
    std::string field;
    bool isWrite = false;

    auto operator<=>(const Key&) const = default;
  };
  using Locks = std::set<std::string>;

  /// Of the locks that are noted for it already, it keeps only these.
  void note(const Key& key, const Locks& locks);
  /// For an access of whose locks nothing is known.
  void mention(const Key& key) { rows_.try_emplace(key); }
  /// Takes over the rows of the functions that this one lacks.
  void complete(const LockTable& older);
  /// Drops that function's rows for the field, unless they note a lock.
  void forgetUnlocked(const std::string& function, const std::string& field);

  [[nodiscard]] const std::map<Key, Locks>& rows() const { return rows_; }
  [[nodiscard]] bool hasFunction(const std::string& function) const;
  /// Whether it touches all of a struct that the field may be in, as a memset() does.
  [[nodiscard]] bool hasRangeIn(const std::string& function, const std::string& field) const;
  /// Whether some function other than `function` holds the lock at the field.
  [[nodiscard]] bool isHeldElsewhere(const std::string& lock, const std::string& field,
                                     const std::string& function) const;
  /// At any field.
  [[nodiscard]] bool isHeldIn(const std::string& function, const std::string& lock) const;
  [[nodiscard]] bool has(const Access& access) const;
  /// Whether the access lacks a lock that is noted for it.
  [[nodiscard]] bool hasLostLock(const Access& access) const;
  /// What the function holds at its reads and writes alike. Nothing if it makes neither.
  [[nodiscard]] std::optional<Locks> locksAt(const std::string& function,
                                             const std::string& field) const;

private:
  std::map<Key, Locks> rows_;
};

} // namespace lockgap
