#include "analyzer/engines/scan/rules.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap::scan {
namespace {

using summary::Object;
using Mode = Hold::Mode;

/// RaceMiner's.
constexpr double usualThreshold = 0.6;
constexpr size_t locksWeighed = 4;

template <typename Key> unsigned countDistinct(const std::vector<Use>& uses, Key keyOf) {
  std::vector<decltype(keyOf(uses.front()))> keys(uses.size());
  std::ranges::transform(uses, keys.begin(), keyOf);
  std::ranges::sort(keys);
  return std::ranges::unique(keys).begin() - keys.begin();
}

unsigned countSites(const std::vector<Use>& uses) {
  return countDistinct(
      uses, [](const Use& use) { return std::pair(use.function, use.step->position.line); });
}

unsigned countFunctions(const std::vector<Use>& uses) {
  return countDistinct(uses, [](const Use& use) { return use.function; });
}

Index rootOf(const Function& function, Index object) {
  while (function.objects[object].comesFromObject())
    object = function.objects[object].origin;
  return object;
}

} // namespace

RuleMiner::RuleMiner(const Contexts& contexts, std::optional<double> threshold)
    : contexts_(contexts), program_(contexts.program()), threshold_(threshold),
      sections_(contexts) {
  for (const Function& function : program_.functions()) {
    for (const Step& step : function.steps) {
      if (step.kind == Step::Kind::Require)
        ownLocks_.insert(step.name);
    }
  }
  for (const Node& node : contexts.nodes()) {
    for (const auto& [index, lock] : node.lockChanges) {
      const Step& step = program_.function(node.context->function).steps[index];
      if (step.kind == Step::Kind::Lock && !step.has(Step::Token))
        ownLocks_.insert(lock);
      if (step.kind != Step::Kind::Unlock)
        lockedObjects_[{node.context->function, lock}].insert(
            step.kind == Step::Kind::Lock && step.name != 0 ? step.object : 0);
    }
  }
  for (const auto& [field, lock] : program_.annotations())
    ownLocks_.insert(lock);
  ownLocks_.erase(0);
  for (const Entry& entry : contexts.entries()) {
    for (const Hold& hold : contexts.locksets()[entry.locks])
      coreLocks_.insert(hold.lock);
  }
}

/// As in `lock(&a->lock); b->x`, or `a->peer->x`. Longer routes often lead back to `a`.
bool RuleMiner::holdsAnotherInstance(const Use& use, Text lock) const {
  const auto locked = lockedObjects_.find({use.function, lock});
  if (locked == lockedObjects_.end() || use.step->name == 0 ||
      program_.ownerOf(lock) != program_.ownerOf(use.touch->field) ||
      contexts_.locksets().find(contexts_.node(use.node).context->locks, lock) != nullptr)
    return false;
  const Function& function = program_.function(use.function);
  const Object& accessed = function.objects[use.step->object];
  return std::ranges::all_of(locked->second, [&](Index object) {
    if (object == use.step->object || object == 0)
      return false;
    return (accessed.kind == Object::Kind::Parameter &&
            function.objects[object].kind == Object::Kind::Parameter) ||
           (accessed.kind == Object::Kind::Pointee && accessed.origin == object &&
            use.step->enclosing == 0 && !use.step->has(Step::ListLink) &&
            !program_.isPointee(use.touch->field));
  });
}

bool RuleMiner::obeys(const Use& use, Text lock) const {
  const Hold* hold = contexts_.locksets().find(use.touch->locks, lock);
  return hold != nullptr && hold->isHeld() && (hold->mode == Mode::Exclusive || !use.isWrite()) &&
         !holdsAnotherInstance(use, lock);
}

std::vector<Use> RuleMiner::withoutLock(const std::vector<Use>& uses, Text lock) const {
  std::vector<Use> unlocked;
  std::ranges::copy_if(uses, std::back_inserter(unlocked), [&](const Use& use) {
    const Hold* hold = contexts_.locksets().find(use.touch->locks, lock);
    return (hold == nullptr || (hold->isHeld() && !obeys(use, lock))) &&
           contexts_.locksets().find(use.touch->locks, 0) == nullptr;
  });
  return unlocked;
}

/// A calling context is an entry, and a function that it leads to.
unsigned RuleMiner::countContexts(const std::vector<Use>& uses) const {
  unsigned count = 0;
  std::vector<Index> entries;
  for (auto use = uses.begin(); use != uses.end(); ++use) {
    if (use == uses.begin() || std::prev(use)->node != use->node) {
      const std::vector<Index>& more = contexts_.node(use->node).entries;
      entries.insert(entries.end(), more.begin(), more.end());
    }
    if (std::next(use) == uses.end() || std::next(use)->function != use->function) {
      std::ranges::sort(entries);
      count += std::ranges::unique(entries).begin() - entries.begin();
      entries.clear();
    }
  }
  return count;
}

/// RaceMiner asks for a common ancestor in the alias graph. The last two places go beyond that.
LockPlace RuleMiner::placeOfLock(const MinedRule& mined) const {
  if (program_.ownerOf(mined.lock) == mined.rule.lock)
    return LockPlace::Global;
  if (program_.ownerOf(mined.lock) == program_.ownerOf(mined.field))
    return LockPlace::SameObject;
  unsigned same = 0;
  unsigned other = 0;
  bool linked = false;
  for (const Use& use : mined.obeying) {
    const Function& function = program_.function(use.function);
    const auto locked = lockedObjects_.find({use.function, mined.lock});
    if (locked == lockedObjects_.end())
      continue;
    for (const Index object : locked->second) {
      if (object == 0)
        continue;
      ++(object == use.step->object ? same : other);
      linked |= rootOf(function, object) == rootOf(function, use.step->object);
    }
  }
  if (same > other)
    return LockPlace::SameObject;
  return linked ? LockPlace::LinkedObject : LockPlace::OtherObject;
}

/// A function that asserts a lock and writes a field says that the one guards the other.
std::string RuleMiner::statedBy(const MinedRule& mined) const {
  if (program_.annotations().contains({mined.field, mined.lock}))
    return "__guarded_by";
  for (const std::vector<Use>* uses : {&mined.obeying, &mined.lacking}) {
    for (const Use& use : *uses) {
      if (use.isWrite() && sections_.asserts(use.function, mined.lock))
        return program_.text(program_.function(use.function).name);
    }
  }
  return {};
}

void RuleMiner::judge(MinedRule& mined) const {
  Rule& rule = mined.rule;
  const bool isStated = !rule.statedBy.empty();
  const double threshold = threshold_.value_or(usualThreshold);
  const bool hasMajority = rule.lockedContexts > threshold * rule.contexts;
  // A small driver has no majority. There one section that is narrow speaks for itself.
  const bool isRarelyLacked =
      mined.unlockedFunctions <= 1 || mined.lockedFunctions >= 2 * mined.unlockedFunctions;
  // The core's spinlocks, as a serial port's, are meant for the driver to take too.
  mined.isCores = coreLocks_.contains(mined.lock) && !isStated && !program_.isSpinlock(mined.lock);
  if (program_.annotations().contains({mined.field, mined.lock}))
    mined.isPlain = true;
  else if (!mined.isWrittenUnderLock && !isStated)
    rule.weakBecause = "the field is only read under the lock";
  else if (mined.width > wideSection)
    rule.weakBecause = "the field may merely sit in a wide critical section";
  else if (program_.declarationOf(mined.field).empty() &&
           program_.ownerOf(mined.field) != rule.variable &&
           !program_.declarationOf(mined.lock).empty() && !isRarelyLacked)
    rule.weakBecause = "the field is the kernel's, and the lock only one driver's";
  else if (mined.isCores)
    rule.weakBecause = "the core holds the lock around whole callbacks";
  else if (!isStated && !hasMajority && (threshold_ || !isRarelyLacked))
    rule.weakBecause =
        fmt::format("the lock is held in no more than {:g}% of the contexts", threshold * 100);
  else
    mined.isPlain = isStated || isRarelyLacked || threshold_;
}

MinedRule RuleMiner::weigh(Text field, Text lock, const std::vector<Use>& uses) const {
  MinedRule mined{field, lock};
  std::ranges::copy_if(uses, std::back_inserter(mined.obeying),
                       [&](const Use& use) { return obeys(use, lock); });
  mined.lacking = withoutLock(uses, lock);

  // Set-up and teardown count neither for the rule nor against it.
  std::map<std::pair<const Entry*, const Phase*>, Use> kinds;
  for (const Use& use : mined.obeying)
    kinds.try_emplace({use.entry, use.phase}, use);
  std::erase_if(mined.lacking, [&](const Use& use) {
    return kinds.empty() ? use.phase->letsNone()
                         : std::ranges::none_of(kinds, [&](const auto& kind) {
                             return use.mayRunBeside(kind.second);
                           });
  });
  // Nor does an access whose callers cannot be traced.
  std::vector<Use> unlocked = mined.lacking;
  std::erase_if(unlocked, [&](const Use& use) {
    return use.isDeclared ||
           (use.entry->caller == Caller::Untraced && !contexts_.node(use.node).changes(lock));
  });

  Rule& rule = mined.rule;
  rule.variable = program_.spelled(field);
  rule.lock = program_.spelled(lock);
  rule.declaredIn = program_.declarationOf(field);
  rule.lockedContexts = countContexts(mined.obeying);
  rule.contexts = rule.lockedContexts + countContexts(unlocked);
  mined.lockedFunctions = countFunctions(mined.obeying);
  mined.unlockedFunctions = countFunctions(unlocked);
  mined.isWrittenWithoutLock = std::ranges::any_of(unlocked, &Use::isWrite);
  mined.lockedSites = countSites(mined.obeying);
  unlocked.insert(unlocked.end(), mined.obeying.begin(), mined.obeying.end());
  mined.sites = countSites(unlocked);
  mined.width = sections_.narrowestAround(mined.obeying, lock);
  mined.isWrittenUnderLock = std::ranges::any_of(mined.obeying, &Use::isWrite);
  rule.lockPlace = placeOfLock(mined);
  mined.isLockEmbedded =
      rule.lockPlace == LockPlace::SameObject &&
      std::ranges::all_of(mined.obeying, [](const Use& use) { return use.touch->enclosing == 0; });
  rule.statedBy = statedBy(mined);
  judge(mined);
  return mined;
}

/// A field deep in a driver is used under dozens of locks. Those of nearby sections come first.
std::set<Text> RuleMiner::likeliestLocks(const std::vector<Use>& uses) const {
  std::map<LocksetId, unsigned> locksets;
  for (const Use& use : uses)
    ++locksets[use.touch->locks];
  std::map<Text, std::pair<bool, unsigned>> merits;
  for (const auto& [locks, count] : locksets) {
    for (const Hold& hold : contexts_.locksets()[locks]) {
      if (hold.isHeld() && ownLocks_.contains(hold.lock))
        merits[hold.lock].second += count;
    }
  }
  const auto noteNear = [&](const Use& use, NodeId node) {
    for (const Text lock : contexts_.node(node).changedLocks) {
      if (merits.contains(lock) && contexts_.locksets().find(use.touch->locks, lock) != nullptr)
        merits[lock].first = true;
    }
  };
  for (const Use& use : merits.size() > locksWeighed ? std::span(uses) : std::span<const Use>()) {
    noteNear(use, use.node);
    if (const auto& callers = contexts_.node(use.node).callers; !callers.empty())
      noteNear(use, callers.front().first);
  }
  std::vector<std::pair<Text, std::pair<bool, unsigned>>> ranked(merits.begin(), merits.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.second; });
  std::set<Text> locks;
  for (size_t rank = 0; rank < std::min(ranked.size(), locksWeighed); ++rank)
    locks.insert(ranked[rank].first);
  return locks;
}

std::vector<MinedRule> RuleMiner::rulesFor(Text field, const std::vector<Use>& uses) const {
  std::set<Text> candidates = likeliestLocks(uses);
  const auto& annotations = program_.annotations();
  for (auto each = annotations.lower_bound({field, 0});
       each != annotations.end() && each->first == field; ++each)
    candidates.insert(each->second);

  std::vector<MinedRule> rules;
  for (const Text lock : candidates) {
    if (MinedRule mined = weigh(field, lock, uses); !mined.obeying.empty() || mined.isPlain)
      rules.push_back(std::move(mined));
  }
  std::ranges::sort(rules, {}, [](const MinedRule& mined) {
    const Rule& rule = mined.rule;
    return std::tuple(!mined.isPlain, !mined.isStrong(), mined.isCores, rule.statedBy.empty(),
                      mined.width > wideSection,
                      -1.0 * rule.lockedContexts / std::max(rule.contexts, 1U), rule.lockPlace,
                      rule.lock);
  });
  return rules;
}

} // namespace lockgap::scan
