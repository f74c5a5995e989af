#include "analyzer/engines/scan/violations.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

// These bound the work for each finding.
constexpr size_t partnersTried = 10;
constexpr unsigned partnersInOneFunction = 3;
constexpr size_t pathsTried = 3;
constexpr size_t usesTried = 8;

/// Those that surely run, and are easiest to follow, first.
auto merit(const Contexts& contexts, const Use& use) {
  return std::tuple(!use.phase->letsAll(), use.entry->caller, contexts.node(use.node).depth);
}

/// Uses that agree on this conflict with the same others.
auto kindOf(const Use& use) {
  return std::tuple(use.isWrite(), use.touch->field, use.touch->locks, use.touch->phase, use.entry,
                    use.touch->enclosing, use.traits->element, use.isForAllDevices);
}

using UseKind = decltype(kindOf(Use()));

Hidden markOf(const Use& offender) {
  if (offender.isDeclared)
    return Hidden::Declared;
  return offender.step->has(Step::Statistic) ? Hidden::Statistics : Hidden::No;
}

} // namespace

bool ViolationFinder::conflict(const Use& offender, const Use& other, Text lock) const {
  if ((!offender.isWrite() && !other.isWrite()) || !offender.mayRunBeside(other))
    return false;
  const Touch& here = *offender.touch;
  const Touch& there = *other.touch;
  if (here.field == there.field) {
    if (offender.traits->element && other.traits->element &&
        offender.traits->element != other.traits->element)
      return false;
    // One struct may be embedded in several others, each with its own lock or none.
    if (here.enclosing != 0 && there.enclosing != 0 &&
        program_.ownerOf(here.enclosing) != program_.ownerOf(there.enclosing))
      return false;
  } else if (program_.ownerOf(here.field) != program_.ownerOf(there.field)) {
    if (here.field != there.enclosing && there.field != here.enclosing)
      return false;
  } else if (other.traits->has(Trait::BitField) && !other.isWrite()) {
    return false;
  }
  const Locksets& locksets = contexts_.locksets();
  const auto isCores = [&](Text held) {
    return locksets.find(contexts_.entryOf(offender.node).locks, held) != nullptr;
  };
  return std::ranges::none_of(locksets[here.locks], [&](const Hold& hold) {
    const Hold* theirs = locksets.find(there.locks, hold.lock);
    // Each has the core's lock of its own device.
    if (theirs == nullptr || (offender.isForAllDevices && isCores(hold.lock)))
      return false;
    if (hold.lock == lock)
      return theirs->mode == Hold::Mode::Exclusive && hold.mode == Hold::Mode::Shared;
    return hold.mode != Hold::Mode::Shared || theirs->mode != Hold::Mode::Shared;
  });
}

std::vector<Use> ViolationFinder::partnersOf(const Use& offender, const std::vector<Use>& obeying,
                                             Text lock) const {
  std::vector<Use> partners;
  // Its own module first: sibling drivers share their types, but not their devices.
  for (const bool isOwn : {true, false}) {
    for (auto other = obeying.begin(); other != obeying.end() && partners.size() < partnersTried;
         ++other) {
      if ((other->entry->module == offender.entry->module) == isOwn &&
          conflict(offender, *other, lock) &&
          std::ranges::count(partners, other->function, &Use::function) < partnersInOneFunction)
        partners.push_back(*other);
    }
  }
  return partners;
}

void ViolationFinder::addSuspects(const MinedRule& mined, bool isRival, Suspects& suspects) {
  // If a rule is stated and nobody obeys it, the offenders race with each other.
  std::vector<Use> obeying = mined.obeying.empty() ? mined.lacking : mined.obeying;
  std::ranges::stable_sort(obeying, {}, [&](const Use& use) { return merit(contexts_, use); });
  std::map<std::pair<FunctionId, UseKind>, unsigned> seen;
  std::erase_if(obeying, [&](const Use& use) {
    return ++seen[{use.function, kindOf(use)}] > partnersInOneFunction;
  });
  std::vector<Use> writes;
  std::ranges::copy_if(obeying, std::back_inserter(writes), &Use::isWrite);

  std::map<UseKind, const std::vector<Use>*> partners;
  for (const Use& use : mined.lacking) {
    if (isRival && !contexts_.node(use.node).changes(mined.lock))
      continue;
    const std::pair place(use.function, use.touch->field);
    const Standing standing = standings_.atBest(mined, use);
    // One is enough for a function that is hidden anyway.
    if (const auto known = suspects.find(place);
        standing == Standing::Weak && known != suspects.end() &&
        (markOf(use) != Hidden::No || markOf(known->second.back().use) == Hidden::No))
      continue;
    const std::vector<Use>*& known = partners[kindOf(use)];
    if (known == nullptr)
      known =
          &partners_.emplace_back(partnersOf(use, use.isWrite() ? obeying : writes, mined.lock));
    if (!known->empty())
      suspects[place].push_back({&mined, use, known, standing});
  }
}

const std::vector<Side>& ViolationFinder::sidesOf(const Use& use) {
  std::vector<Side>& sides = sidesByTouch_[use.touch];
  if (sides.empty()) {
    for (Path& path : pathsTo(contexts_, use, pathsTried))
      sides.push_back(sides_.along(use, std::move(path)));
  }
  return sides;
}

void ViolationFinder::addViolations(const Suspect& suspect, std::vector<Violation>& violations) {
  const MinedRule& mined = *suspect.rule;
  for (const Side& offender : sidesOf(suspect.use)) {
    const Standing standing = standings_.of(mined, offender);
    for (const Use& partner : *suspect.partners) {
      const Side& other = sidesOf(partner).front();
      Violation violation{&mined, &offender, &other, standing, {Hidden::WeakRule}};
      if (standing != Standing::Weak && !mined.rule.isSeeded)
        violation.doubt = filters_.doubtAbout({mined, offender, other, standing});
      else if (standing != Standing::Weak)
        violation.doubt = {};
      violations.push_back(violation);
    }
  }
}

bool ViolationFinder::isFeasible(const Side& side, Text lock) {
  if (!side.isFeasible)
    side.isFeasible = feasibility_.mayHappen(
        side.path, contexts_.locksets().find(side.use.touch->locks, lock) == nullptr ? lock : 0);
  return *side.isFeasible;
}

RaceUsage ViolationFinder::usageIn(const Violation& violation) const {
  const Use& offender = violation.offender->use;
  RaceUsage usage = raceUsageOf(program_, offender, violation.other->use, usage_);
  usage.mayTakeTurns = !violation.rule->rule.isSeeded;
  const auto [first, end] =
      std::ranges::equal_range(violation.rule->obeying, offender.function, {}, &Use::function);
  usage.offenderRereadsUnderLock = std::any_of(first, end, [&](const Use& use) {
    return use.node == offender.node && !use.isWrite() &&
           use.step->object == offender.step->object &&
           sides_.precedes(program_.function(use.function), offender.touch->step, use.touch->step);
  });
  return usage;
}

UntriagedRace ViolationFinder::described(const Violation& violation) const {
  const MinedRule& mined = *violation.rule;
  const Use& offender = violation.offender->use;
  Finding finding{.variable = program_.spelled(offender.touch->field),
                  .evidence = Evidence::Static,
                  .accesses = {describe(contexts_, offender, violation.offender->path),
                               describe(contexts_, violation.other->use, violation.other->path)},
                  .missingLock = mined.rule.lock,
                  .explanation = std::string(violation.doubt.reason),
                  .guard = Guard{mined.rule.lock, mined.lockedSites, mined.sites},
                  .rule = mined.rule,
                  .hidden = violation.doubt.filter};
  if (finding.hidden != Hidden::WeakRule)
    finding.rule->weakBecause.clear();
  else if (mined.isStrong())
    finding.explanation = "several functions lack the lock, and the object has none of its own";
  if (const Hold* hold = contexts_.locksets().find(offender.touch->locks, mined.lock))
    finding.explanation = hold->mode == Hold::Mode::Shared
                              ? "it writes while it holds the lock only for reading"
                              : "it holds the lock of another object than the one that it touches";
  else if (finding.hidden == Hidden::No && offender.touch->field != mined.field)
    finding.explanation = "it also touches the bytes of " + mined.rule.variable;
  else if (finding.hidden == Hidden::No && !mined.isStrong() &&
           contexts_.node(offender.node).changes(mined.lock))
    finding.explanation = "the function takes the lock, but makes this access outside it";
  return {std::move(finding), usageIn(violation)};
}

/// It is far more plentiful than what is shown, so it is spared the work.
UntriagedRace ViolationFinder::hiddenAs(Hidden filter, const Suspect& suspect) const {
  if (wantsHidden_) {
    const Use& partner = suspect.partners->front();
    const Side offender{suspect.use, pathsTo(contexts_, suspect.use, 1).front()};
    const Side other{partner, pathsTo(contexts_, partner, 1).front()};
    return described({suspect.rule, &offender, &other, suspect.standing, {filter}});
  }
  Finding finding{.variable = program_.spelled(suspect.use.touch->field),
                  .evidence = Evidence::Static,
                  .hidden = filter};
  const Function& function = program_.function(suspect.use.function);
  finding.accesses[0].callPath = finding.accesses[1].callPath = {
      {program_.text(function.name), program_.text(suspect.use.step->position.file)}};
  return {std::move(finding)};
}

std::optional<UntriagedRace> ViolationFinder::bestOf(std::vector<Suspect> suspects) {
  std::ranges::stable_sort(suspects, {}, [&](const Suspect& suspect) {
    return std::tuple(markOf(suspect.use) != Hidden::No, suspect.standing, suspect.rule,
                      merit(contexts_, suspect.use), !suspect.use.isWrite());
  });
  const Suspect first = suspects.front();
  if (markOf(first.use) != Hidden::No || first.standing == Standing::Weak)
    return hiddenAs(markOf(first.use) == Hidden::No ? Hidden::WeakRule : markOf(first.use), first);
  std::map<const Step*, unsigned> tries;
  std::erase_if(suspects, [&](const Suspect& suspect) {
    return markOf(suspect.use) != Hidden::No || suspect.standing == Standing::Weak ||
           ++tries[suspect.use.step] > 2;
  });
  std::vector<Violation> violations;
  for (const Suspect& suspect : std::span(suspects).first(std::min(suspects.size(), usesTried)))
    addViolations(suspect, violations);

  // Any pair will do, so it is the one that is least in doubt, and then the one that does most
  // harm.
  std::vector<std::pair<std::tuple<int, decltype(Assessment().rank())>, const Violation*>> ranked;
  for (const Violation& each : violations) {
    if (each.doubt) {
      ranked.push_back({{each.doubt.filter == Hidden::WeakRule ? 3 : 2, {}}, &each});
      continue;
    }
    const bool isSure =
        !filters_.doubtAbout({*each.rule, *each.offender, *each.other, Standing::Likely});
    ranked.push_back({{isSure ? 0 : 1, assess(usageIn(each)).rank()}, &each});
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
  for (const auto& [rank, violation] : ranked) {
    if (violation->doubt)
      return wantsHidden_ ? described(*violation) : hiddenAs(violation->doubt.filter, first);
    if (isFeasible(*violation->offender, violation->rule->lock) && isFeasible(*violation->other, 0))
      return described(*violation);
  }
  ++infeasible_;
  return std::nullopt;
}

std::vector<UntriagedRace> ViolationFinder::violationsOf(const std::vector<MinedRule>& rules,
                                                         const std::vector<Use>& uses) {
  Suspects byFunction;
  for (const MinedRule& mined : rules) {
    // A lock that is held now and then by chance is no rival to a well supported one, except for a
    // function that takes it.
    const bool isRival = !mined.isStrong() && rules.front().isStrong();
    if (!mined.lacking.empty() && (!isRival || mined.width <= narrowSection))
      addSuspects(mined, isRival, byFunction);
  }
  std::vector<UntriagedRace> races;
  if (!byFunction.empty())
    usage_ = usageOf(program_, uses);
  for (auto& [place, suspects] : byFunction) {
    if (std::optional<UntriagedRace> race = bestOf(std::move(suspects)))
      races.push_back(std::move(*race));
  }
  partners_.clear();
  sidesByTouch_.clear();
  return races;
}

} // namespace lockgap::scan
