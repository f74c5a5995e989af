#pragma once

#include "analyzer/base/summary/summary.h"

#include <deque>
#include <map>

namespace lockgap::scan {

/// A lock is known by its field's name, so all instances of one field count as one lock.
struct Hold {
  enum class Mode : std::uint8_t {
    Exclusive,
    Shared,
    /// On some paths only, for a reason that the source does not show. It is no evidence for a
    /// rule and no breach of one.
    Perhaps,
    /// Not held, but being initialised: what it guards is not shared yet.
    Initialising,
  };
  /// 0 for a lock whose name could not be found, which may be any.
  summary::Text lock = 0;
  Mode mode = Mode::Exclusive;
  /// Two instances of it are held.
  bool isDouble = false;

  auto operator<=>(const Hold&) const = default;
};

using LocksetId = std::uint32_t;

/// Keeps each lockset once. Number 0 is the empty one.
class Locksets {
public:
  Locksets() { intern({}); }

  [[nodiscard]] const std::vector<Hold>& operator[](LocksetId id) const { return *sets_[id]; }
  [[nodiscard]] const Hold* find(LocksetId id, summary::Text lock) const;

  /// Replaces any hold of the same lock.
  LocksetId with(LocksetId id, Hold hold);
  LocksetId without(LocksetId id, summary::Text lock);
  LocksetId afterLock(LocksetId id, summary::Text lock, Hold::Mode mode);
  LocksetId afterUnlock(LocksetId id, summary::Text lock);
  /// What they disagree on is held perhaps.
  LocksetId joined(LocksetId a, LocksetId b);
  /// Does to `id` what a callee did to get from `before` to `after`.
  LocksetId changedLike(LocksetId id, LocksetId before, LocksetId after);
  /// Whether one lock keeps the holders of the two apart.
  [[nodiscard]] bool exclude(LocksetId a, LocksetId b) const;

private:
  LocksetId intern(std::vector<Hold> holds);

  std::map<std::vector<Hold>, LocksetId> numbers_;
  std::vector<const std::vector<Hold>*> sets_;
};

} // namespace lockgap::scan
