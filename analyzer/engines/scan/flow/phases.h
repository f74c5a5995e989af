#pragma once

#include "analyzer/base/knowledge/life_cycle.h"
#include "analyzer/base/summary/summary.h"

#include <map>

namespace lockgap::scan {

using knowledge::Activities;

/// Where the device is in its life cycle: which callbacks may be running. As with locksets, a
/// relative one says what a function has started and stopped so far.
struct Phase {
  /// One work item, timer or the like, by the member that it is.
  struct Item {
    summary::Text member = 0;
    Activities kind = 0;
    bool isRunning = false;

    auto operator<=>(const Item&) const = default;
  };

  /// The kinds that are as the caller had them. None, unless it is relative.
  Activities kept = knowledge::activity::all;
  Activities running = 0;
  /// Besides, if the callback removes the device.
  Activities stoppedOnRemoval = 0;
  /// Those that differ from the rest of their kind, sorted.
  std::vector<Item> items;

  /// `member` is 0 for a callback that is no such item.
  [[nodiscard]] bool lets(Activities kind, summary::Text member) const;
  [[nodiscard]] bool letsAll() const {
    return running == knowledge::activity::all && items.empty();
  }
  [[nodiscard]] bool letsNone() const { return running == 0 && items.empty(); }
  /// Whether it lets run all that the other does.
  [[nodiscard]] bool includes(const Phase& other) const;
  auto operator<=>(const Phase&) const = default;
};

using PhaseId = std::uint32_t;

/// Keeps each phase once. Number 0 is the relative one that changes nothing.
class Phases {
public:
  Phases() { intern({}); }

  [[nodiscard]] const Phase& operator[](PhaseId id) const { return *phases_[id]; }
  PhaseId intern(Phase phase);
  PhaseId followedBy(PhaseId id, PhaseId relative, bool removes = false);
  /// What either has stopped is stopped: code that stops something only sometimes has first asked
  /// whether it runs.
  PhaseId joined(PhaseId a, PhaseId b);

private:
  std::map<Phase, PhaseId> numbers_;
  std::vector<const Phase*> phases_;
};

} // namespace lockgap::scan
