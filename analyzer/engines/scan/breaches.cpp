#include "analyzer/engines/scan/breaches.h"

#include "analyzer/engines/scan/doubts.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

constexpr size_t partnersTried = 3;
constexpr size_t pathsTriedForEachUse = 3;
constexpr size_t usesTriedForEachFunction = 6;

FieldUsage<FunctionId> usageOf(const Program& program, const std::vector<Use>& uses) {
  FieldUsage<FunctionId> usage;
  std::set<const Step*> steps;
  for (const Use& use : uses) {
    if (steps.insert(use.step).second)
      usage.add(use.function, use.isWrite(), program.traitsOf(*use.step));
  }
  return usage;
}

} // namespace

/// Uses that differ in nothing that decides whether they race, the best for a report first.
std::vector<Use> BreachFinder::distinctObeying(const MinedRule& mined) const {
  std::vector<Use> uses = mined.obeying;
  std::ranges::stable_sort(uses, {}, [&](const Use& use) {
    const Node& node = contexts_.node(use.node);
    return std::tuple(use.touch->running != knowledge::activity::all, !use.isWrite(),
                      node.situation->caller, node.depth);
  });
  std::set<std::pair<decltype(Use().kind()), Text>> seen;
  std::erase_if(uses, [&](const Use& use) {
    return !seen.emplace(use.kind(), program_.moduleOf(use.function)).second;
  });
  return uses;
}

bool BreachFinder::mayRace(const Use& offender, const Use& other, Text lock) const {
  if ((!offender.isWrite() && !other.isWrite()) || !offender.mayRunBeside(other))
    return false;
  if (offender.element && other.element && offender.element != other.element)
    return false;
  // One struct may be embedded in several others, each with its own lock or none.
  const Text here = offender.touch->home;
  const Text there = other.touch->home;
  if (here != 0 && there != 0 && program_.ownerOf(here) != program_.ownerOf(there))
    return false;
  const Locksets& locksets = contexts_.locksets();
  return std::ranges::none_of(locksets[offender.touch->locks], [&](const Hold& hold) {
    const Hold* theirs = locksets.find(other.touch->locks, hold.lock);
    if (hold.lock == lock)
      return theirs->mode == Hold::Mode::Exclusive && hold.mode == Hold::Mode::Shared;
    if (program_.text(hold.lock).starts_with(turnPrefix))
      return theirs != nullptr;
    // A pointer to a lock may well point to this one.
    return program_.isPointee(hold.lock) || program_.isPointee(lock) ||
           (theirs != nullptr &&
            (hold.mode != Hold::Mode::Shared || theirs->mode != Hold::Mode::Shared));
  });
}

BreachFinder::Candidate BreachFinder::judge(const MinedRule& mined, const Use& offender,
                                            const std::vector<Use>& others) const {
  Candidate candidate{&mined, offender, others.front()};
  if (offender.isDeclared)
    candidate.hidden = Hidden::Declared;
  else if (offender.step->has(Step::Statistic))
    candidate.hidden = Hidden::Statistics;
  else if (!mined.rule.weakBecause.empty() &&
           !(mined.bindsItsTakers && contexts_.node(offender.node).changes(mined.lock)))
    candidate.hidden = Hidden::WeakRule;
  if (candidate.hidden != Hidden::No)
    return candidate;
  for (const Use& other : others) {
    candidate.other = other;
    candidate.doubt = doubtAbout(contexts_, mined, offender, other);
    if (candidate.doubt.empty())
      return candidate;
  }
  candidate.hidden = Hidden::WeakRule;
  return candidate;
}

Breach BreachFinder::describeBreach(const Candidate& candidate, const Path& path,
                                    const std::vector<Use>& uses) const {
  const MinedRule& mined = *candidate.rule;
  const Use& offender = candidate.offender;
  Breach breach;
  Finding& finding = breach.finding;
  finding.variable = mined.rule.variable;
  finding.evidence = Evidence::Static;
  finding.accesses = {
      describe(contexts_, offender, path),
      describe(contexts_, candidate.other, pathsTo(contexts_, candidate.other, 1).front())};
  finding.missingLock = mined.rule.lock;
  finding.guard = Guard{mined.rule.lock, mined.lockedSites, mined.sites};
  finding.rule = mined.rule;
  finding.hidden = candidate.hidden;
  if (candidate.hidden != Hidden::WeakRule)
    finding.rule->weakBecause.clear();
  if (const Hold* hold = contexts_.locksets().find(offender.touch->locks, mined.lock))
    finding.explanation = hold->mode == Hold::Mode::Shared
                              ? "it writes while it holds the lock only for reading"
                              : "it holds the lock of another object than the one that it touches";
  else if (candidate.hidden == Hidden::No && !mined.rule.weakBecause.empty())
    finding.explanation = "the function takes the lock, but makes this access outside it";
  else
    finding.explanation = candidate.doubt;

  const FieldUsage<FunctionId> usage = usageOf(program_, uses);
  const auto around = [&](const Use& use) {
    return usage.around(use.function, use.isWrite(), program_.traitsOf(*use.step));
  };
  breach.usage = {around(offender), around(candidate.other), usage.isCounter(),
                  std::ranges::any_of(mined.obeying, [&](const Use& use) {
                    return use.node == offender.node && !use.isWrite() &&
                           use.touch->step > offender.touch->step;
                  })};
  return breach;
}

std::optional<Breach> BreachFinder::firstFeasible(std::vector<Candidate>& candidates,
                                                  const std::vector<Use>& uses) {
  std::ranges::stable_sort(candidates, {}, [&](const Candidate& candidate) {
    const Node& node = contexts_.node(candidate.offender.node);
    return std::tuple(candidate.hidden != Hidden::No, candidate.rule, !candidate.offender.isWrite(),
                      node.situation->caller, node.depth);
  });
  candidates.resize(std::min(candidates.size(), usesTriedForEachFunction));
  for (const Candidate& candidate : candidates) {
    const Text lock = candidate.rule->lock;
    const bool holdsIt =
        contexts_.locksets().find(candidate.offender.touch->locks, lock) != nullptr;
    for (const Path& path : pathsTo(contexts_, candidate.offender, pathsTriedForEachUse)) {
      // What is hidden is doubtful already, and far more plentiful.
      if (candidate.hidden != Hidden::No && !wantsHidden_)
        return Breach{{.hidden = candidate.hidden}};
      if (candidate.hidden == Hidden::WeakRule || feasibility_.mayHappen(path, holdsIt ? 0 : lock))
        return describeBreach(candidate, path, uses);
    }
  }
  ++infeasible_;
  return std::nullopt;
}

std::vector<Breach> BreachFinder::breachesOf(const std::vector<MinedRule>& rules,
                                             const std::vector<Use>& uses) {
  std::map<FunctionId, std::vector<Candidate>> byFunction;
  for (const MinedRule& mined : rules) {
    // A lock that is held now and then by chance is no rival to a well supported one.
    const bool isWeak = !mined.rule.weakBecause.empty() && !mined.bindsItsTakers;
    if (mined.lacking.empty() || (isWeak && rules.front().rule.weakBecause.empty()))
      continue;
    const std::vector<Use> obeying = distinctObeying(mined);
    std::map<std::pair<decltype(Use().kind()), Text>, std::vector<Use>> partners;
    for (const Use& offender : mined.lacking) {
      // The better rules came first.
      if (isWeak && byFunction.contains(offender.function))
        continue;
      const Text module = program_.moduleOf(offender.function);
      const auto [others, added] = partners.try_emplace({offender.kind(), module});
      // Its own module first: sibling drivers share their types, but not their devices.
      for (const bool isOwn : {true, false}) {
        for (auto other = obeying.begin(); added && other != obeying.end() &&
                                           others->second.size() < (isWeak ? 1 : partnersTried);
             ++other) {
          if ((program_.moduleOf(other->function) == module) == isOwn &&
              mayRace(offender, *other, mined.lock))
            others->second.push_back(*other);
        }
      }
      if (!others->second.empty())
        byFunction[offender.function].push_back(judge(mined, offender, others->second));
    }
  }
  std::vector<Breach> breaches;
  for (auto& [function, candidates] : byFunction) {
    if (std::optional<Breach> breach = firstFeasible(candidates, uses))
      breaches.push_back(std::move(*breach));
  }
  return breaches;
}

} // namespace lockgap::scan
