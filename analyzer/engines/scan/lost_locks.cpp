#include "analyzer/engines/scan/lost_locks.h"

#include "analyzer/engines/scan/lost_calls.h"
#include "analyzer/engines/scan/paths.h"

namespace lockgap::scan {
namespace {

/// An entry, a function that it leads to, a field, and whether that is written. All by name, since
/// each revision numbers them anew.
using Key = std::tuple<std::string_view, std::string_view, std::string_view, bool>;

/// An access, and the call that led to its function. Edits move these, so only their numbers are
/// compared.
using Route = std::pair<const Step*, const Step*>;

struct Tally {
  std::set<Route> routes;
  std::map<std::string_view, std::set<Route>> holding;
  /// With the locksets that each route was reached with.
  std::vector<std::pair<Route, Use>> uses;
};

/// How one revision locks each access.
class Census {
public:
  explicit Census(const Contexts& contexts) : contexts_(contexts), program_(contexts.program()) {
    for (NodeId id = 0; id < contexts.nodes().size(); ++id) {
      for (const Touch& touch : contexts.node(id).touches) {
        if (!contexts.node(id).entries.empty())
          count(usesOfField_[touch.field].emplace_back(useOf(contexts, id, touch)));
      }
    }
    for (const Function& function : program_.functions()) {
      for (const Step& step : function.steps)
        sections_[summary::spelling(program_.text(step.name))] +=
            step.kind == Step::Kind::Lock && !step.has(Step::Token) ? 1 : 0;
    }
  }

  [[nodiscard]] const std::map<Key, Tally>& tallies() const { return tallies_; }
  [[nodiscard]] const std::vector<Use>& usesOf(Text field) const { return usesOfField_.at(field); }
  [[nodiscard]] unsigned sectionsOf(std::string_view lock) const {
    const auto found = sections_.find(lock);
    return found == sections_.end() ? 0 : found->second;
  }

  /// Not even perhaps.
  [[nodiscard]] bool lacks(const Use& use, std::string_view lock) const {
    return std::ranges::none_of(contexts_.locksets()[use.touch->locks], [&](const Hold& hold) {
      return hold.lock == 0 || summary::spelling(program_.text(hold.lock)) == lock;
    });
  }

  [[nodiscard]] size_t countLacking(const Tally& tally, std::string_view lock) const {
    std::set<Route> routes;
    for (const auto& [route, use] : tally.uses) {
      if (lacks(use, lock))
        routes.insert(route);
    }
    return routes.size();
  }

private:
  void count(const Use& use) {
    const Node& node = contexts_.node(use.node);
    for (const Index entry : node.entries) {
      const FunctionId root = contexts_.entries()[entry].function;
      Tally& tally = tallies_[{program_.text(program_.function(root).name),
                               program_.text(program_.function(use.function).name),
                               program_.text(use.touch->field), use.isWrite()}];
      if (root == use.function)
        add(tally, {use.step, nullptr}, use);
      for (const auto& [caller, step] : node.callers) {
        if (std::ranges::binary_search(contexts_.node(caller).entries, entry))
          add(tally, {use.step, &contexts_.functionOf(caller).steps[step]}, use);
      }
    }
  }

  void add(Tally& tally, Route route, const Use& use) const {
    tally.routes.insert(route);
    tally.uses.emplace_back(route, use);
    for (const Hold& hold : contexts_.locksets()[use.touch->locks]) {
      if (hold.isHeld() && hold.lock != 0 && !program_.isTurn(hold.lock))
        tally.holding[summary::spelling(program_.text(hold.lock))].insert(route);
    }
  }

  const Contexts& contexts_;
  const Program& program_;
  std::map<Key, Tally> tallies_;
  std::map<Text, std::vector<Use>> usesOfField_;
  std::map<std::string_view, unsigned> sections_;
};

size_t countHolding(const Tally& tally, std::string_view lock) {
  const auto found = tally.holding.find(lock);
  return found == tally.holding.end() ? 0 : found->second.size();
}

/// An access without a lock that it had, and what it may now race with.
struct Loss {
  std::string_view lock;
  Use offender;
  std::optional<Use> other;
};

/// Then one lock has taken the place of another.
bool hasGainedLock(const Tally& then, const Tally& now) {
  return std::ranges::any_of(now.holding, [&](const auto& held) {
    return held.second.size() > countHolding(then, held.first);
  });
}

/// Collects the losses of today's code.
class Losses {
public:
  explicit Losses(const Contexts& contexts) : new_(contexts), contexts_(contexts) {}

  [[nodiscard]] const Census& census() const { return new_; }

  /// Marking an access is a way to say that it needs no lock, unless it was marked under the lock.
  void note(const Tally& now, std::string_view lock, bool wasMarked = false) {
    for (const auto& [route, use] : now.uses) {
      if (!new_.lacks(use, lock))
        continue;
      const std::pair key(use.function, use.touch->field);
      const auto known = racy_.find(key);
      if (known != racy_.end() && (known->second.offender.isWrite() || !use.isWrite()))
        continue;
      if (const std::optional<Use> other = use.isDeclared ? std::nullopt : partnerOf(use, lock))
        racy_.insert_or_assign(key, Loss{lock, use, other});
      else if (!use.isDeclared || wasMarked)
        harmless_.try_emplace(lock, Loss{lock, use, std::nullopt});
    }
  }

  /// A section may also guard registers, or calls into code that was not scanned. So a loss that
  /// nothing conflicts with counts if a whole section has gone.
  template <typename HasSectionGone>
  std::vector<UntriagedRace> races(HasSectionGone hasSectionGone) {
    std::vector<UntriagedRace> races;
    for (const auto& [key, loss] : racy_) {
      races.push_back(describeLoss(loss));
      harmless_.erase(loss.lock);
    }
    for (const auto& [lock, loss] : harmless_) {
      if (hasSectionGone(loss))
        races.push_back(describeLoss(loss));
    }
    return races;
  }

private:
  [[nodiscard]] std::optional<Use> partnerOf(const Use& offender, std::string_view lock) const {
    std::optional<Use> best;
    const auto merit = [&](const Use& use) {
      return std::tuple(!new_.lacks(use, lock), use.isWrite(), use.step != offender.step);
    };
    for (const Use& use : new_.usesOf(offender.touch->field)) {
      if ((offender.isWrite() || use.isWrite()) && offender.mayRunBeside(use) &&
          !contexts_.locksets().exclude(offender.touch->locks, use.touch->locks) &&
          (!best || merit(use) > merit(*best)))
        best = use;
    }
    return best;
  }

  [[nodiscard]] UntriagedRace describeLoss(const Loss& loss) const {
    const Use& other = loss.other.value_or(loss.offender);
    const auto accessOf = [&](const Use& use) {
      return describe(contexts_, use, pathsTo(contexts_, use, 1).front());
    };
    UntriagedRace race{
        {.variable = contexts_.program().spelled(loss.offender.touch->field),
         .evidence = Evidence::Static,
         .accesses = {accessOf(loss.offender), accessOf(other)},
         .missingLock = std::string(loss.lock),
         .hasLostLock = true},
        raceUsageOf(contexts_.program(), loss.offender, other,
                    usageOf(contexts_.program(), new_.usesOf(loss.offender.touch->field)))};
    race.usage.hasPartner = loss.other.has_value();
    return race;
  }

  Census new_;
  const Contexts& contexts_;
  std::map<std::pair<FunctionId, Text>, Loss> racy_;
  std::map<std::string_view, Loss> harmless_;
};

} // namespace

std::vector<UntriagedRace> findLostLocks(const Contexts& before, const Contexts& after) {
  const Census old(before);
  Losses losses(after);
  const Census& today = losses.census();
  for (const auto& [key, now] : today.tallies()) {
    const auto then = old.tallies().find(key);
    if (then == old.tallies().end() || hasGainedLock(then->second, now))
      continue;
    for (const auto& [lock, routes] : then->second.holding) {
      if (countHolding(now, lock) < routes.size() &&
          today.countLacking(now, lock) > old.countLacking(then->second, lock))
        losses.note(now, lock, std::ranges::all_of(then->second.uses, [](const auto& routed) {
                      return routed.second.isDeclared;
                    }));
    }
  }
  const auto hasSectionGone = [&](std::string_view lock) {
    return today.sectionsOf(lock) < old.sectionsOf(lock);
  };
  std::vector<UntriagedRace> races =
      losses.races([&](const Loss& loss) { return hasSectionGone(loss.lock); });
  for (UntriagedRace& call : findCallsThatLostLocks(before, after)) {
    const std::string& lock = call.finding.missingLock;
    if (hasSectionGone(lock) && std::ranges::none_of(races, [&](const UntriagedRace& race) {
          return race.finding.missingLock == lock;
        }))
      races.push_back(std::move(call));
  }
  return races;
}

std::vector<UntriagedRace> findLostLocks(const LockTable& before, const LockTable& today,
                                         const Contexts& after) {
  Losses losses(after);
  for (const auto& [key, tally] : losses.census().tallies()) {
    const auto& [entry, function, field, isWrite] = key;
    const LockTable::Key row{std::string(function), std::string(summary::spelling(field)), isWrite};
    const auto then = before.rows().find(row);
    const auto now = today.rows().find(row);
    // With a lock that it did not have, one has taken the place of another.
    if (then == before.rows().end() || now == today.rows().end() ||
        !std::ranges::includes(then->second, now->second))
      continue;
    for (const std::string& lock : then->second) {
      if (!now->second.contains(lock))
        losses.note(tally, lock);
    }
  }
  return losses.races([&](const Loss& loss) {
    const Program& program = after.program();
    return !today.isHeldIn(program.text(program.function(loss.offender.function).name),
                           std::string(loss.lock));
  });
}

} // namespace lockgap::scan
