#include "analyzer/engines/scan/rules.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap::scan {
namespace {

using summary::Object;
using Mode = Hold::Mode;

/// In fields written. A section that writes more says little about any one of them.
constexpr unsigned wideSection = 24;
constexpr unsigned fewSites = 8;
/// One that writes no more than this was made for them.
constexpr unsigned narrowSection = 12;

unsigned countSites(const std::vector<Use>& uses) {
  std::set<std::pair<FunctionId, std::uint32_t>> lines;
  for (const Use& use : uses)
    lines.emplace(use.function, use.step->position.line);
  return lines.size();
}

Index rootOf(const Function& function, Index object) {
  while (function.objects[object].kind == Object::Kind::Pointee)
    object = function.objects[object].origin;
  return object;
}

bool names(const Step& step, Step::Kind kind, Text lock) {
  return step.kind == kind && step.name == lock;
}

} // namespace

RuleMiner::RuleMiner(const Contexts& contexts, double threshold)
    : contexts_(contexts), program_(contexts.program()), threshold_(threshold) {
  for (const Function& function : program_.functions()) {
    for (const Step& step : function.steps) {
      if (step.kind == Step::Kind::Require)
        ownLocks_.insert(step.name);
    }
  }
  for (const Node& node : contexts.nodes()) {
    for (const auto& [index, lock] : node.lockChanges) {
      const Step& step = program_.function(node.situation->function).steps[index];
      if (step.kind == Step::Kind::Lock && !step.has(Step::Token))
        ownLocks_.insert(lock);
    }
  }
  ownLocks_.erase(0);
  for (const Entry& entry : contexts.entries()) {
    for (const Hold& hold : contexts.locksets()[entry.locks])
      coreLocks_.insert(hold.lock);
  }
}

/// As in `lock(&a->lock); b->x`, or `a->peer->x`. Longer routes often lead back to `a`.
bool RuleMiner::holdsAnotherInstance(const Use& use, Text lock) const {
  const Node& node = contexts_.node(use.node);
  if (program_.ownerOf(lock) != program_.ownerOf(use.touch->field) ||
      contexts_.locksets().find(node.situation->locks, lock) != nullptr)
    return false;
  const Function& function = program_.function(use.function);
  const Object& accessed = function.objects[use.step->object];
  return std::ranges::all_of(node.lockChanges, [&](const auto& change) {
    const Step& step = function.steps[change.first];
    if (change.second != lock || step.kind == Step::Kind::Unlock)
      return true;
    if (step.kind != Step::Kind::Lock || step.name == 0 || use.step->name == 0 ||
        step.object == use.step->object || step.object == 0)
      return false;
    return (accessed.kind == Object::Kind::Parameter &&
            function.objects[step.object].kind == Object::Kind::Parameter) ||
           (accessed.kind == Object::Kind::Pointee && accessed.origin == step.object &&
            use.step->enclosing == 0 && !use.step->has(Step::ListLink) &&
            !program_.isPointee(use.touch->field));
  });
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
LockPlace RuleMiner::placeOfLock(Text field, const MinedRule& mined) const {
  if (program_.ownerOf(mined.lock) == mined.rule.lock)
    return LockPlace::Global;
  if (program_.ownerOf(mined.lock) == program_.ownerOf(field))
    return LockPlace::SameObject;
  unsigned same = 0;
  unsigned other = 0;
  bool linked = false;
  for (const Use& use : mined.obeying) {
    const Function& function = program_.function(use.function);
    for (const auto& [index, lock] : contexts_.node(use.node).lockChanges) {
      const Step& step = function.steps[index];
      if (lock != mined.lock || step.object == 0)
        continue;
      const bool isLinked = rootOf(function, step.object) == rootOf(function, use.step->object);
      ++(step.object == use.step->object ? same : other);
      linked |= isLinked;
    }
  }
  if (same > other)
    return LockPlace::SameObject;
  return linked ? LockPlace::LinkedObject : LockPlace::OtherObject;
}

/// A function that asserts a lock and writes a field says that the one guards the other.
std::string RuleMiner::statedBy(const MinedRule& mined) const {
  for (const std::vector<Use>* uses : {&mined.obeying, &mined.lacking}) {
    for (const Use& use : *uses) {
      const Function& function = program_.function(use.function);
      if (use.isWrite() && std::ranges::any_of(function.steps, [&](const Step& step) {
            return names(step, Step::Kind::Require, mined.lock);
          }))
        return program_.text(function.name);
    }
  }
  return {};
}

bool RuleMiner::handles(NodeId node, Text lock) const {
  return contexts_.node(node).changes(lock) ||
         std::ranges::any_of(contexts_.functionOf(node).steps, [&](const Step& step) {
           return names(step, Step::Kind::Require, lock);
         });
}

/// How many fields the function and all that it calls write under the lock.
unsigned RuleMiner::widthOf(NodeId start, Text lock) const {
  const auto [known, added] = widths_.try_emplace({start, lock});
  if (!added)
    return known->second;
  std::set<Text> fields;
  std::set<NodeId> seen{start};
  for (std::vector<NodeId> pending{start}; !pending.empty() && fields.size() <= wideSection;) {
    const NodeId id = pending.back();
    pending.pop_back();
    for (const Touch& touch : contexts_.node(id).touches) {
      if (contexts_.functionOf(id).steps[touch.step].kind == Step::Kind::Write &&
          contexts_.locksets().find(touch.locks, lock) != nullptr)
        fields.insert(touch.field);
    }
    for (const auto& [step, callee] : contexts_.node(id).calls) {
      if (contexts_.locksets().find(contexts_.node(callee).situation->locks, lock) != nullptr &&
          seen.insert(callee).second)
        pending.push_back(callee);
    }
  }
  return known->second = fields.size();
}

/// Of the critical sections that write it themselves or through one call, the narrowest.
unsigned RuleMiner::narrowestSection(const MinedRule& mined) const {
  unsigned narrowest = wideSection + 1;
  for (const Use& use : mined.obeying) {
    if (!use.isWrite())
      continue;
    if (handles(use.node, mined.lock)) {
      narrowest = std::min(narrowest, widthOf(use.node, mined.lock));
      continue;
    }
    for (const auto& [caller, step] : contexts_.node(use.node).callers) {
      if (handles(caller, mined.lock))
        narrowest = std::min(narrowest, widthOf(caller, mined.lock));
    }
  }
  return narrowest;
}

void RuleMiner::judge(Text field, MinedRule& mined) const {
  Rule& rule = mined.rule;
  const unsigned width = narrowestSection(mined);
  // A buffer or a request that many places use is likelier to be passed from owner to owner than to
  // be guarded from elsewhere. So such a rule must make up half of what the threshold leaves.
  const bool mayTravel = rule.lockPlace != LockPlace::SameObject && mined.sites > fewSites;
  mined.holdsAtMostSites =
      mined.lockedSites > (mayTravel ? (1 + threshold_) / 2 : threshold_) * mined.sites;
  if (std::ranges::none_of(mined.obeying, &Use::isWrite) && rule.statedBy.empty()) {
    rule.weakBecause = "the field is only read under the lock";
  } else if (width > wideSection) {
    rule.weakBecause = "the field may merely sit in a wide critical section";
  } else if (program_.declarationOf(field).empty() && program_.ownerOf(field) != rule.variable &&
             !program_.declarationOf(mined.lock).empty()) {
    rule.weakBecause = "the field is the kernel's, and the lock only one driver's";
  } else if (coreLocks_.contains(mined.lock) && rule.statedBy.empty()) {
    rule.weakBecause = "the core holds the lock around whole callbacks";
  } else if (rule.statedBy.empty() && rule.lockedContexts <= threshold_ * rule.contexts) {
    rule.weakBecause =
        fmt::format("the lock is held in no more than {:g}% of the contexts", threshold_ * 100);
    mined.bindsItsTakers =
        width <= narrowSection &&
        rule.lockedContexts >
            threshold_ * (rule.lockPlace == LockPlace::SameObject ? 0.5 : 0.75) * rule.contexts;
  }
}

MinedRule RuleMiner::weigh(Text field, Text lock, const std::vector<Use>& uses) const {
  MinedRule mined{lock};
  std::vector<Use> unlocked;
  for (const Use& use : uses) {
    const Node& node = contexts_.node(use.node);
    const Hold* hold = contexts_.locksets().find(use.touch->locks, lock);
    if (hold != nullptr && hold->mode >= Mode::Perhaps)
      continue;
    const bool obeys = hold != nullptr && (hold->mode == Mode::Exclusive || !use.isWrite()) &&
                       !holdsAnotherInstance(use, lock);
    if (obeys)
      mined.obeying.push_back(use);
    else if (contexts_.locksets().find(use.touch->locks, 0) == nullptr &&
             (node.situation->caller != Caller::Untraced || node.changes(lock)))
      unlocked.push_back(use);
  }

  // Set-up and teardown count neither for the rule nor against it.
  std::map<std::pair<Activities, Activities>, Use> kinds;
  for (const Use& use : mined.obeying)
    kinds.try_emplace({use.activity, use.touch->running}, use);
  std::ranges::copy_if(unlocked, std::back_inserter(mined.lacking), [&](const Use& use) {
    return std::ranges::any_of(kinds,
                               [&](const auto& kind) { return use.mayRunBeside(kind.second); });
  });
  unlocked = mined.lacking;
  std::erase_if(unlocked, [](const Use& use) { return use.isDeclared; });

  Rule& rule = mined.rule;
  rule.variable = program_.spelled(field);
  rule.lock = program_.spelled(lock);
  rule.declaredIn = program_.declarationOf(field);
  rule.lockedContexts = countContexts(mined.obeying);
  rule.contexts = rule.lockedContexts + countContexts(unlocked);
  mined.lockedSites = countSites(mined.obeying);
  unlocked.insert(unlocked.end(), mined.obeying.begin(), mined.obeying.end());
  mined.sites = countSites(unlocked);
  rule.lockPlace = placeOfLock(field, mined);
  rule.statedBy = statedBy(mined);
  judge(field, mined);
  return mined;
}

std::vector<MinedRule> RuleMiner::rulesFor(Text field, const std::vector<Use>& uses) const {
  std::set<Text> candidates;
  for (const Use& use : uses) {
    for (const Hold& hold : contexts_.locksets()[use.touch->locks]) {
      if (hold.mode <= Mode::Shared && ownLocks_.contains(hold.lock))
        candidates.insert(hold.lock);
    }
  }
  std::vector<MinedRule> rules;
  for (const Text lock : candidates) {
    if (MinedRule mined = weigh(field, lock, uses); !mined.obeying.empty())
      rules.push_back(std::move(mined));
  }
  std::ranges::sort(rules, {}, [](const MinedRule& mined) {
    const Rule& rule = mined.rule;
    return std::tuple(!rule.weakBecause.empty(), !mined.bindsItsTakers, rule.statedBy.empty(),
                      -1.0 * rule.lockedContexts / rule.contexts, rule.lockPlace, rule.lock);
  });
  return rules;
}

} // namespace lockgap::scan
