#include "analyzer/base/knowledge/rule_files.h"

#include <gtest/gtest.h>

namespace lockgap::knowledge {
namespace {

class OwnRules : public testing::Test {
protected:
  OwnRules() { useFor({6, 1}); }
  static void useFor(KernelSeries series) { use(readKnowledge(OWN_RULES, {}, series).table); }
};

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
    if (effect.verb == Verb::Lock && (effect.lockFlags & LOCKGAP_LOCK_OPTIONAL) == 0)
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

TEST_F(OwnRules, EachFormOfALockHasItsCondition) {
  const auto expect = [](const std::vector<Condition::Relation>& expected, const Names& functions) {
    for (const std::string& function : functions) {
      const Effect* lock = effectOf(function, Verb::Lock);
      ASSERT_NE(lock, nullptr) << function;
      std::vector<Condition::Relation> kinds;
      kinds.reserve(lock->conditions.size());
      for (const Condition& condition : lock->conditions)
        kinds.push_back(condition.relation);
      EXPECT_EQ(kinds, expected) << function;
    }
  };
  expect({}, {"_raw_spin_lock_irqsave", "mutex_lock_nested"});
  expect({Condition::Relation::Unequal},
         {"_raw_spin_trylock_bh", "mutex_trylock", "down_read_trylock"});
  expect({Condition::Relation::Equal},
         {"mutex_lock_interruptible_nested", "mutex_lock_killable", "down_write_killable"});
  expect({Condition::Relation::Equal, Condition::Relation::Equal}, {"down_trylock"});
}

TEST_F(OwnRules, OnlyTheReadSideIsShared) {
  for (const auto& [function, flags] : {std::pair<const char*, int>{"_raw_write_lock_bh", 0},
                                        {"_raw_read_lock_bh", LOCKGAP_LOCK_SHARED},
                                        {"down_write", 0},
                                        {"down_read", LOCKGAP_LOCK_SHARED}}) {
    const Effect* lock = effectOf(function, Verb::Lock);
    ASSERT_NE(lock, nullptr) << function;
    EXPECT_EQ(lock->lockFlags, flags) << function;
  }
}

TEST_F(OwnRules, HandingOverADriversLockOrdersNothing) {
  EXPECT_EQ(effectOf("mutex_unlock", Verb::Release), nullptr);
  EXPECT_EQ(effectOf("_raw_spin_lock", Verb::Acquire), nullptr);
  EXPECT_EQ(effectOf("rtnl_unlock", Verb::Release), nullptr);
  EXPECT_NE(effectOf("complete", Verb::Release), nullptr);
}

TEST_F(OwnRules, TheMostExactRuleCounts) {
  EXPECT_EQ(locksAround("net_device_ops.ndo_change_mtu"), "rtnl;");
  EXPECT_EQ(locksAround("net_device_ops.ndo_get_stats64"), "");
  EXPECT_EQ(locksAround("unheard_of_ops.notify"), "unknown");
  EXPECT_NE(effectOf("misc_deregister", Verb::Acquire), nullptr);
  EXPECT_EQ(effectOf("misc_register", Verb::Acquire), nullptr);
  EXPECT_EQ(findCall("strlen"), nullptr);
}

TEST_F(OwnRules, PromiseNoLockThatSomeCallerLacks) {
  for (const char* callback :
       {"net_device_ops.ndo_setup_tc", "net_device_ops.ndo_get_tstamp",
        "net_device_ops.ndo_fill_forward_path", "net_device_ops.ndo_neigh_setup",
        "net_device_ops.ndo_get_xmit_slave", "net_device_ops.ndo_of_next_year",
        "ethtool_ops.get_ts_info", "flow_block_cb_setup_simple#2", "ieee80211_ops.sta_rc_update",
        "ieee80211_ops.configure_filter", "ieee80211_ops.ipv6_addr_change",
        "v4l2_ioctl_ops.vidioc_qbuf", "vb2_ops.stop_streaming"})
    EXPECT_EQ(locksAround(callback), "") << callback;
  EXPECT_EQ(locksAround("net_device_ops.ndo_set_rx_mode"), "net_device.addr_list_lock;");
  useFor({6, 12});
  EXPECT_EQ(locksAround("ieee80211_ops.configure_filter"), "wiphy.mtx;");
}

TEST_F(OwnRules, WaitingStopsNothingAndALiveDeviceIsNotStopped) {
  for (const char* function : {"synchronize_irq", "flush_work", "napi_synchronize"}) {
    EXPECT_NE(effectOf(function, Verb::Acquire), nullptr) << function;
    EXPECT_EQ(findCall(function)->transition, Transition()) << function;
  }
  EXPECT_EQ(findCall("cancel_work_sync")->transition.stops, activity::work);
  for (const char* callback : {"dev_pm_ops.runtime_suspend", "pci_error_handlers.slot_reset",
                               "pci_driver.shutdown", "ieee80211_ops.sta_state"})
    EXPECT_EQ(findCallback(callback)->activity.stopped, activity::none) << callback;
}

TEST_F(OwnRules, AWaitThatFailsOrdersNothing) {
  for (const char* function : {"wait_for_completion_timeout",
                               "wait_for_completion_killable_timeout", "try_to_del_timer_sync"})
    EXPECT_EQ(effectOf(function, Verb::Acquire)->conditions.size(), 1U) << function;
  EXPECT_EQ(effectOf("atomic_set", Verb::Release), nullptr);
}

TEST_F(OwnRules, SortsTypes) {
  EXPECT_EQ(kindOfType("list_head"), TypeKind::Embedded);
  EXPECT_EQ(kindOfType("mutex"), TypeKind::Lock);
  EXPECT_EQ(kindOfType("sk_buff"), TypeKind::Unshared);
  EXPECT_EQ(kindOfType("rtnl_link_stats64"), TypeKind::Statistics);
  EXPECT_EQ(kindOfType("nic"), TypeKind::Ordinary);
}

} // namespace
} // namespace lockgap::knowledge
