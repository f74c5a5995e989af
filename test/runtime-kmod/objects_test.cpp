extern "C" {
#include "runtime-kmod/tables/objects.h"
}

#include <gtest/gtest.h>

#include <memory>
#include <vector>

namespace {

constexpr unsigned long firstKey = 0x1000;

class Objects : public testing::Test {
protected:
  Objects() {
    objects.sets = sets.data();
    objects.bits = 1;
    nextId = lg_objects_init(&objects, LOCKGAP_KEY_COUNT);
  }

  lg_clock* add(unsigned long key) {
    bool evicted = false;
    lg_clock* clock = lg_objects_add(&objects, key, &evicted);
    evictions += evicted ? 1 : 0;
    ++objects.now;
    return clock;
  }

  lg_clock& newThread() {
    lg_clock_init(threads.emplace_back(std::make_unique<lg_clock>()).get(), nextId++, false);
    return *threads.back();
  }

  /// A new thread makes an access and then releases to the key. Returns the access's epoch.
  u64 releaseTo(unsigned long key) {
    lg_clock& thread = newThread();
    const u64 epoch = lg_clock_epoch(&timeline, &thread, 0);
    lg_clock_release(&thread, add(key));
    return epoch;
  }

  bool acquiringOrders(unsigned long key, u64 epoch) {
    lg_clock& thread = newThread();
    lg_clock_acquire(&thread, lg_objects_read(&objects, key));
    return lg_clock_knows(&timeline, &thread, epoch);
  }

  std::vector<lg_object_set> sets{2};
  std::vector<std::unique_ptr<lg_clock>> threads;
  lg_objects objects{};
  lg_timeline timeline{};
  u32 nextId = 0;
  unsigned evictions = 0;
};

TEST_F(Objects, KeysOfOneSetShareNothing) {
  std::vector<u64> epochs;
  epochs.reserve(LG_OBJECT_WAYS);
  for (unsigned long index = 0; index < LG_OBJECT_WAYS; ++index)
    epochs.push_back(releaseTo(firstKey + index));
  for (unsigned long key = 0; key <= epochs.size(); ++key) {
    for (unsigned long index = 0; index < epochs.size(); ++index)
      EXPECT_EQ(acquiringOrders(firstKey + key, epochs[index]), key == index);
  }
  EXPECT_EQ(evictions, 0U);
}

TEST_F(Objects, AnEvictedKeyLosesNoOrderAndPassesOnNoQueue) {
  const u64 epoch = releaseTo(firstKey);
  add(firstKey)->queue = 7;
  for (unsigned long index = 1; index < 100; ++index)
    EXPECT_EQ(add(firstKey + index)->queue, 0U);
  EXPECT_GT(evictions, 0U);
  EXPECT_EQ(lg_objects_find(&objects, firstKey), nullptr);
  EXPECT_TRUE(acquiringOrders(firstKey, epoch));
  add(firstKey);
  EXPECT_TRUE(acquiringOrders(firstKey, epoch));
}

TEST_F(Objects, AClockThatACallbackRunsOnStays) {
  lg_clock* running = add(firstKey);
  running->runners = 1;
  for (unsigned long index = 1; index < 100; ++index)
    add(firstKey + index);
  EXPECT_EQ(lg_objects_find(&objects, firstKey), running);
}

} // namespace
