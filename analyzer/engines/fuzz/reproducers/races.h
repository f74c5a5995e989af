#pragma once

#include "analyzer/engines/fuzz/reproducers/reproducer.h"

#include <algorithm>
#include <set>

namespace lockgap::fuzz {

/// A finding that wants a reproducer.
struct RaceGoal {
  /// Any of them will do.
  std::set<SitePair> sites;
  /// Programs that may show it, the likeliest first. Never empty.
  std::vector<Program> leads;
};

/// Cuts programs down in one guest, which is quick. But that guest remembers what the actions that
/// were cut have done to the driver, so each result is then tried in another.
class RaceReducer {
public:
  /// The goals are in the order of their importance.
  RaceReducer(Relay& relay, const std::vector<RaceGoal>& goals, TimeUsed timeUsed);

  /// For the races that need no state from an earlier program. It uses up to this share of the
  /// time.
  void reduceQuickly(double share);
  /// For the rest, which takes several guests each. The corpus may have what they need.
  void reduceSlowly(const std::vector<Program>& corpus);

  /// One for each goal, at worst its leads as they were.
  [[nodiscard]] std::vector<Reproducer> results() const;

private:
  struct Work {
    const RaceGoal* goal = nullptr;
    /// The lead that showed it, and what is left of that.
    Program lead;
    Program draft;
    std::chrono::milliseconds repeatsFor{0};
    bool isCut = false;
    Reproducer result;

    [[nodiscard]] bool lacksDraft() const { return draft.empty() && !result.isConfirmed; }
  };

  /// Runs the first `count` of some steps, and then those that are `needed`.
  using Attempt = std::function<bool(size_t count, const std::vector<size_t>& needed)>;

  [[nodiscard]] bool hasTime() const { return timeUsed_() < limit_; }
  [[nodiscard]] bool anyLacksDraft() const {
    return std::ranges::any_of(works_, &Work::lacksDraft);
  }
  Outcome tryOut(const Program& program, const Program& lead, std::chrono::milliseconds repeatsFor);
  void tryLeads(std::chrono::milliseconds repeatsFor);
  void cutDrafts();
  void confirm();
  bool shows(const Work& work, const std::vector<Program>& preparation);
  std::optional<std::vector<size_t>> fewestOf(size_t steps, const Attempt& attempt);
  void findPreparation(Work& work, std::vector<Program> sources);
  void cutPreparation(const Work& work, std::vector<Program>& preparation, size_t position);

  Relay& relay_;
  TimeUsed timeUsed_;
  double limit_ = 1;
  std::vector<Work> works_;
  /// Those that some race has needed. Others often need the same.
  std::vector<Program> preparations_;
};

} // namespace lockgap::fuzz
