extern "C" {
#include "runtime-kmod/tables/lockset.h"
}

#include <gtest/gtest.h>

#include <memory>
#include <vector>

namespace {

using Instances = std::vector<u16>;

class Locksets : public testing::Test {
protected:
  lg_lockset pack(const Instances& instances) {
    lg_lockset set{};
    lg_lockset_pack(cache.get(), &set, instances.data(), instances.size());
    return set;
  }

  lg_exclusion exclusion(const lg_lockset& a, const lg_lockset& b) {
    EXPECT_EQ(lg_locksets_exclude(cache.get(), &a, &b), lg_locksets_exclude(cache.get(), &b, &a));
    return lg_locksets_exclude(cache.get(), &a, &b);
  }

  lg_exclusion between(const Instances& a, const Instances& b) {
    return exclusion(pack(a), pack(b));
  }

  static Instances many(u64 first, unsigned count) {
    Instances instances;
    for (u64 lock = first; lock < first + count; ++lock)
      instances.push_back(lg_instance(lock, 0));
    return instances;
  }

  std::unique_ptr<lg_long_locksets> cache = std::make_unique<lg_long_locksets>();
  const u16 a = lg_instance(1, 0);
  const u16 b = lg_instance(2, 0);
};

TEST_F(Locksets, ACommonLockExcludesUnlessBothOnlyReadHoldIt) {
  const u16 readA = a | LG_HELD_SHARED;
  EXPECT_EQ(between({a}, {}), LG_NOT_EXCLUDED);
  EXPECT_EQ(between({a}, {b}), LG_NOT_EXCLUDED);
  EXPECT_EQ(between({readA}, {readA}), LG_NOT_EXCLUDED);
  EXPECT_EQ(between({a}, {b, a}), LG_EXCLUDED);
  EXPECT_EQ(between({a}, {readA}), LG_EXCLUDED);
  EXPECT_EQ(between({readA, b}, {readA, b}), LG_EXCLUDED);
}

TEST_F(Locksets, ALockIsIncidentalOnlyIfItIsPromisedToNeither) {
  const u16 seenA = a | LG_HELD_UNPROMISED;
  EXPECT_EQ(between({seenA}, {seenA}), LG_EXCLUDED_INCIDENTALLY);
  EXPECT_EQ(between({seenA}, {a}), LG_EXCLUDED);
  EXPECT_EQ(between({b, seenA}, {b, seenA}), LG_EXCLUDED);
}

TEST_F(Locksets, EveryOneOfManyLocksCounts) {
  for (const unsigned count : {LG_INLINE_INSTANCES, LG_INLINE_INSTANCES + 1, LG_MAX_INSTANCES}) {
    const Instances instances = many(100, count);
    for (const u16 instance : instances)
      EXPECT_EQ(between(instances, {instance}), LG_EXCLUDED) << count;
    EXPECT_EQ(between(instances, {a}), LG_NOT_EXCLUDED) << count;
  }
}

TEST_F(Locksets, AnEvictedOneIsNotTakenForAnother) {
  const lg_lockset old = pack(many(100, LG_MAX_HELD));
  for (u64 first = 1000; first < 5000; ++first)
    pack(many(first, LG_MAX_HELD));
  EXPECT_EQ(exclusion(old, pack({a})), LG_EXCLUSION_UNKNOWN);
}

} // namespace
