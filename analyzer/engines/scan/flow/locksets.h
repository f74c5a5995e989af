#pragma once

#include "analyzer/base/summary/summary.h"

#include <functional>
#include <map>

namespace lockgap::scan {

/// A lock is known by its field's name, so all instances of one field count as one lock.
struct Hold {
  enum class Mode : std::uint8_t {
    Exclusive,
    Shared,
    /// On some paths only, for a reason that the source does not show. It is no evidence for a
    /// rule and no violation of one.
    Perhaps,
    /// Not held, but being initialised: what it guards is not shared yet.
    Initialising,
    /// Only in a relative lockset: the caller's hold has ended.
    Released,
  };
  /// 0 for a lock whose name could not be found, which may be any.
  summary::Text lock = 0;
  Mode mode = Mode::Exclusive;
  /// Two instances of it are held.
  bool isDouble = false;
  /// In a relative lockset: it takes the place of the caller's hold, which was released.
  bool replacesCallers = false;

  [[nodiscard]] bool isHeld() const { return mode <= Mode::Shared; }
  auto operator<=>(const Hold&) const = default;
};

/// In a relative lockset, this plus a position is the lock that the parameter points to.
inline constexpr summary::Text lockInParameter = ~summary::Text{0xff};

using LocksetId = std::uint32_t;

/// Keeps each lockset once. Number 0 is the empty one. A relative lockset says what a function has
/// done to its caller's locks so far.
class Locksets {
public:
  using Rename = std::function<summary::Text(summary::Text)>;

  Locksets() { intern({}); }

  [[nodiscard]] const std::vector<Hold>& operator[](LocksetId id) const { return *sets_[id]; }
  [[nodiscard]] const Hold* find(LocksetId id, summary::Text lock) const;

  /// Replaces any hold of the same lock.
  LocksetId with(LocksetId id, Hold hold);
  LocksetId without(LocksetId id, summary::Text lock);
  LocksetId afterLock(LocksetId id, summary::Text lock, Hold::Mode mode);
  /// If it is not held, the result has it as released.
  LocksetId afterUnlock(LocksetId id, summary::Text lock);
  /// What they disagree on is held perhaps.
  LocksetId joined(LocksetId a, LocksetId b);
  /// Does to `id` what `relative` says. `rename` gives the caller's name for each of its locks.
  LocksetId followedBy(LocksetId id, LocksetId relative, const Rename& rename);
  /// Without what only a relative lockset has.
  LocksetId absolute(LocksetId id);
  /// Whether one lock keeps the holders of the two apart.
  [[nodiscard]] bool exclude(LocksetId a, LocksetId b) const;

private:
  LocksetId intern(std::vector<Hold> holds);

  std::map<std::vector<Hold>, LocksetId> numbers_;
  std::vector<const std::vector<Hold>*> sets_;
};

} // namespace lockgap::scan
