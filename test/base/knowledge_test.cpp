#include "analyzer/base/knowledge/knowledge.h"

#include <gtest/gtest.h>

namespace lockgap::knowledge {
namespace {

/// The first effect of a call with that verb.
const Effect* effectOf(std::string_view function, Verb verb) {
  if (const CallRule* rule = findCall(function)) {
    for (const Effect& effect : rule->effects) {
      if (effect.verb == verb)
        return &effect;
    }
  }
  return nullptr;
}

std::string locksAround(std::string_view callback) {
  const CallbackRule* rule = findCallback(callback);
  if (rule == nullptr)
    return "unknown";
  std::string names;
  for (const Effect& effect : rule->effects) {
    if (effect.verb == Verb::Lock)
      names += effect.object.name() + ";";
  }
  return names;
}

TEST(Pattern, AStarStandsForAnyText) {
  EXPECT_TRUE(matches("mutex_lock", "mutex_lock"));
  EXPECT_TRUE(matches("mutex_lock*", "mutex_lock"));
  EXPECT_TRUE(matches("*_lock_*", "mutex_lock_nested"));
  EXPECT_TRUE(matches("a*bc", "abcbc"));
  EXPECT_TRUE(matches("*", ""));
}

TEST(Pattern, CoversTheWholeName) {
  EXPECT_FALSE(matches("mutex_lock", "mutex_lock_nested"));
  EXPECT_FALSE(matches("mutex_lock*", "rt_mutex_lock"));
  EXPECT_FALSE(matches("ab*ba", "aba"));
  EXPECT_FALSE(matches("a.b", "axb"));
  EXPECT_FALSE(matchesAny({}, "anything"));
}

TEST(Knowledge, EachFormOfALockHasItsCondition) {
  const auto expect = [](const std::vector<Condition::Kind>& expected, const Names& functions) {
    for (const std::string& function : functions) {
      const Effect* lock = effectOf(function, Verb::Lock);
      ASSERT_NE(lock, nullptr) << function;
      std::vector<Condition::Kind> kinds;
      kinds.reserve(lock->conditions.size());
      for (const Condition& condition : lock->conditions)
        kinds.push_back(condition.kind);
      EXPECT_EQ(kinds, expected) << function;
    }
  };
  expect({}, {"_raw_spin_lock_irqsave", "mutex_lock_nested"});
  expect({Condition::Kind::ResultIsNotZero},
         {"_raw_spin_trylock_bh", "mutex_trylock", "down_read_trylock"});
  expect({Condition::Kind::ResultIsZero},
         {"mutex_lock_interruptible_nested", "mutex_lock_killable", "down_write_killable"});
  expect({Condition::Kind::ObjectIsZero, Condition::Kind::ResultIsZero}, {"down_trylock"});
}

TEST(Knowledge, OnlyTheReadSideIsShared) {
  for (const auto& [function, flags] : {std::pair<const char*, int>{"_raw_write_lock_bh", 0},
                                        {"_raw_read_lock_bh", LOCKGAP_SITE_SHARED},
                                        {"down_write", 0},
                                        {"down_read", LOCKGAP_SITE_SHARED}}) {
    const Effect* lock = effectOf(function, Verb::Lock);
    ASSERT_NE(lock, nullptr) << function;
    EXPECT_EQ(lock->lockFlags, flags) << function;
  }
}

TEST(Knowledge, HandingOverADriversLockOrdersNothing) {
  EXPECT_EQ(effectOf("mutex_unlock", Verb::Release), nullptr);
  EXPECT_EQ(effectOf("_raw_spin_lock", Verb::Acquire), nullptr);
  EXPECT_EQ(effectOf("rtnl_unlock", Verb::Release), nullptr);
  EXPECT_NE(effectOf("complete", Verb::Release), nullptr);
}

TEST(Knowledge, TheFirstRuleThatMatchesCounts) {
  EXPECT_EQ(locksAround("net_device_ops.ndo_change_mtu"), "rtnl;");
  EXPECT_EQ(locksAround("net_device_ops.ndo_get_stats64"), "");
  EXPECT_EQ(locksAround("unheard_of_ops.notify"), "unknown");
  EXPECT_NE(effectOf("misc_deregister", Verb::Acquire), nullptr);
  EXPECT_EQ(effectOf("misc_register", Verb::Acquire), nullptr);
  EXPECT_EQ(findCall("strlen"), nullptr);
}

TEST(Knowledge, NoRuleIsHiddenByAnEarlierOne) {
  for (const CallRule& rule : table().calls) {
    for (const std::string& function : rule.functions)
      EXPECT_EQ(findCall(function), &rule) << function;
  }
  for (const CallbackRule& rule : table().callbacks) {
    for (const std::string& callback : rule.callbacks)
      EXPECT_EQ(findCallback(callback), &rule) << callback;
  }
}

TEST(Knowledge, NoEffectNeedsAResultBeforeTheCall) {
  for (const CallRule& rule : table().calls) {
    for (const Effect& effect : rule.effects) {
      bool needsResult = effect.object.root == Object::Root::Result;
      for (const Condition& condition : effect.conditions)
        needsResult |= condition.kind == Condition::Kind::ResultIsZero ||
                       condition.kind == Condition::Kind::ResultIsNotZero;
      EXPECT_FALSE(needsResult && effect.precedesCall()) << rule.functions.front();
    }
  }
}

TEST(Knowledge, ModelsUseOnlyTheArgumentsThatTheRuntimePasses) {
  for (const CallbackRule& rule : table().callbacks) {
    for (const Effect& effect : rule.effects) {
      EXPECT_TRUE(effect.object.root != Object::Root::Argument ||
                  effect.object.number < LOCKGAP_MODEL_ARGUMENTS)
          << rule.callbacks.front();
    }
  }
}

TEST(Knowledge, SortsTypes) {
  EXPECT_EQ(kindOfType("list_head"), TypeKind::Embedded);
  EXPECT_EQ(kindOfType("mutex"), TypeKind::Lock);
  EXPECT_EQ(kindOfType("sk_buff"), TypeKind::Unshared);
  EXPECT_EQ(kindOfType("rtnl_link_stats64"), TypeKind::Statistics);
  EXPECT_EQ(kindOfType("nic"), TypeKind::Ordinary);
}

} // namespace
} // namespace lockgap::knowledge
