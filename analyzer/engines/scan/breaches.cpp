#include "analyzer/engines/scan/breaches.h"

#include "analyzer/engines/scan/doubts.h"
#include "analyzer/engines/scan/step_walk.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

constexpr size_t partnersTried = 3;
constexpr size_t pathsTriedForEachUse = 3;
constexpr size_t usesTriedForEachFunction = 6;

} // namespace

BreachFinder::Class BreachFinder::classOf(const Use& use) const {
  return {use.kind(), program_.moduleOf(use.function), backEnds_.unitOf(use)};
}

/// Uses that differ in nothing that decides whether they race, the best for a report first.
std::vector<Use> BreachFinder::distinctObeying(const MinedRule& mined) const {
  std::vector<Use> uses = mined.obeying;
  std::ranges::stable_sort(uses, {}, [&](const Use& use) {
    const Node& node = contexts_.node(use.node);
    return std::tuple(use.touch->running != knowledge::activity::all, !use.isWrite(),
                      node.situation->caller, node.depth);
  });
  std::set<Class> seen;
  std::erase_if(uses, [&](const Use& use) { return !seen.insert(classOf(use)).second; });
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
    candidate = paired(mined, offender, other);
    if (candidate.hidden == Hidden::No)
      break;
  }
  return candidate;
}

BreachFinder::Candidate BreachFinder::paired(const MinedRule& mined, const Use& offender,
                                             const Use& other) const {
  if (std::string doubt = doubtAbout(contexts_, mined, offender, other); !doubt.empty())
    return {&mined, offender, other, Hidden::WeakRule, std::move(doubt)};
  if (backEnds_.areRivals(offender, other))
    return {&mined, offender, other, Hidden::HandOver,
            "the two files are back ends of one interface, and an object has one at a time"};
  std::string handOver = handOvers_.between(offender, other, mined.lock);
  const Hidden hidden = handOver.empty() ? Hidden::No : Hidden::HandOver;
  return {&mined, offender, other, hidden, std::move(handOver)};
}

RaceUsage BreachFinder::usageIn(const Candidate& candidate) const {
  const Use& offender = candidate.offender;
  RaceUsage usage = raceUsageOf(program_, offender, candidate.other, usage_);
  if (!candidate.rule->rule.isSeeded)
    usage.handOver = handOvers_.areUsualAt(offender) ? HandOver::Likely : HandOver::Possible;
  usage.offenderRereadsUnderLock =
      std::ranges::any_of(candidate.rule->obeying, [&](const Use& use) {
        return use.node == offender.node && !use.isWrite() &&
               use.step->object == offender.step->object &&
               reachedFrom(program_.function(use.function), offender.touch->step + 1,
                           {})[use.touch->step];
      });
  return usage;
}

/// Any access that obeys the rule will do as the other side, so it is the one that does most harm.
void BreachFinder::chooseWorstPartner(Candidate& candidate) const {
  const MinedRule& mined = *candidate.rule;
  const Use& offender = candidate.offender;
  const Text module = program_.moduleOf(candidate.other.function);
  const auto rankWith = [&](const Use& other) {
    return assess(usageIn({&mined, offender, other})).rank();
  };
  auto worst = rankWith(candidate.other);
  std::set<const Step*> tried;
  for (const Use& other : mined.obeying) {
    if (program_.moduleOf(other.function) != module || !mayRace(offender, other, mined.lock) ||
        !tried.insert(other.step).second)
      continue;
    if (const auto rank = rankWith(other);
        rank < worst && paired(mined, offender, other).hidden == Hidden::No) {
      worst = rank;
      candidate.other = other;
    }
  }
}

Breach BreachFinder::describeBreach(const Candidate& candidate, const Path& path) const {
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
  breach.usage = usageIn(candidate);
  return breach;
}

std::optional<Breach> BreachFinder::firstFeasible(std::vector<Candidate>& candidates) {
  std::map<const Step*, Severity> severities;
  for (const Candidate& candidate : candidates) {
    if (candidate.hidden == Hidden::No && !severities.contains(candidate.offender.step))
      severities[candidate.offender.step] = assess(usageIn(candidate)).severity;
  }
  std::ranges::stable_sort(candidates, {}, [&](const Candidate& candidate) {
    const Node& node = contexts_.node(candidate.offender.node);
    return std::tuple(candidate.hidden != Hidden::No, candidate.rule,
                      severities[candidate.offender.step], !candidate.offender.isWrite(),
                      node.situation->caller, node.depth);
  });
  candidates.resize(std::min(candidates.size(), usesTriedForEachFunction));
  for (Candidate& candidate : candidates) {
    const Text lock = candidate.rule->lock;
    const bool holdsIt =
        contexts_.locksets().find(candidate.offender.touch->locks, lock) != nullptr;
    for (const Path& path : pathsTo(contexts_, candidate.offender, pathsTriedForEachUse)) {
      // What is hidden is doubtful already, and far more plentiful.
      if (candidate.hidden != Hidden::No && !wantsHidden_)
        return Breach{{.hidden = candidate.hidden}};
      if (candidate.hidden != Hidden::WeakRule && !feasibility_.mayHappen(path, holdsIt ? 0 : lock))
        continue;
      if (candidate.hidden == Hidden::No)
        chooseWorstPartner(candidate);
      return describeBreach(candidate, path);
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
    std::map<Class, std::vector<Use>> partners;
    for (const Use& offender : mined.lacking) {
      // The better rules came first.
      if (isWeak && byFunction.contains(offender.function))
        continue;
      const Text module = program_.moduleOf(offender.function);
      const auto [others, added] = partners.try_emplace(classOf(offender));
      // Its own module first: sibling drivers share their types, but not their devices.
      for (const bool isOwn : {true, false}) {
        for (auto other = obeying.begin(); added && other != obeying.end() &&
                                           others->second.size() < (isWeak ? 1 : partnersTried);
             ++other) {
          const bool isNear = program_.moduleOf(other->function) == module &&
                              !backEnds_.areRivals(offender, *other);
          if (isNear == isOwn && mayRace(offender, *other, mined.lock))
            others->second.push_back(*other);
        }
      }
      if (!others->second.empty())
        byFunction[offender.function].push_back(judge(mined, offender, others->second));
    }
  }
  std::vector<Breach> breaches;
  if (!byFunction.empty())
    usage_ = usageOf(program_, uses);
  for (auto& [function, candidates] : byFunction) {
    if (std::optional<Breach> breach = firstFeasible(candidates))
      breaches.push_back(std::move(*breach));
  }
  return breaches;
}

} // namespace lockgap::scan
