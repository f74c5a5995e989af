#pragma once

#include "analyzer/engines/scan/scan.h"

namespace lockgap::scan {

/// How the locking of an earlier revision differs from the working tree's.
class Change {
public:
  Change() = default;
  Change(LockTable before, LockTable after)
      : before_(std::move(before)), after_(std::move(after)) {}

  /// Whether it is new code, or has lost a lock. What was only moved or renamed is neither.
  [[nodiscard]] bool hasWorsened(const Access& access) const;
  /// For an access of the earlier revision: whether it is gone, or holds that lock now.
  [[nodiscard]] bool hasMended(const Access& access, const std::string& lock) const;

private:
  LockTable before_;
  LockTable after_;
};

struct Difference {
  /// Has only what the working tree has made worse, and what it has fixed.
  Report report;
  Change change;
};

Difference compare(Program& before, Program& after, const Options& options);

} // namespace lockgap::scan
