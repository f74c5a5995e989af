#pragma once

#include "analyzer/base/finding/finding.h"

#include <functional>

/// Says how to end a race, and never in a way that is known to deadlock.
namespace lockgap {

/// How an access can come to hold a lock.
struct LockPlan {
  /// Why it cannot, as a clause. If there is one, the rest means nothing.
  std::string obstacle;
  /// Such as `spin_lock_irqsave`.
  std::string lockFunction;
  /// The frame of the call path that takes it. 0 is the access's own function.
  size_t frame = 0;
  /// That function takes the lock elsewhere already.
  bool hasSection = false;
  /// The lock's present users take it in a way that the new one could interrupt.
  bool othersMustChange = false;
};

/// Whatever knows the driver's source. `forLong` is whether the lock must be held from the access
/// through what its function does with the value.
using PlanLock =
    std::function<LockPlan(const Access& access, const std::string& lock, bool forLong)>;

/// Gives each its advice or its obstacle, and its cause. They must be sorted by harm.
void advise(std::vector<Finding>& findings, const PlanLock& planLock);

} // namespace lockgap
