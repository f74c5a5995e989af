#include "test/runtime-kmod/timeline.h"

extern "C" {
#include "runtime-kmod/tables/memo.h"
}

#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <random>
#include <set>
#include <vector>

namespace {

constexpr unsigned long firstKey = 0x1000;

class Objects : public testing::Test {
protected:
  Objects() {
    constexpr u32 firstId = 100000;
    objects->sets = sets.data();
    objects->set_count = sets.size();
    lg_objects_init(objects.get(), timeline.get(),
                    timeline.roomForClocks(sets.size() * LG_CLOCKS_PER_SET), firstId);
  }

  lg_clock* add(unsigned long key) {
    bool evicted = false;
    lg_clock* clock = lg_objects_add(objects.get(), key, &evicted);
    evictions += evicted ? 1 : 0;
    ++objects->now;
    return clock;
  }

  void release(lg_clock* thread, unsigned long key) {
    const lg_note note = lg_note_of_release(memo.get(), thread, key * LG_HASH_FACTOR);
    if (isRepeat(note))
      return;
    lg_clock* object = add(key);
    lg_clock_release(thread, object);
    if (object->spill_of != 0)
      lg_objects_share_spill(objects.get(), object);
    lg_note_keep(note);
  }

  void acquire(lg_clock* thread, unsigned long key) {
    const lg_note note = lg_note_of_acquire(memo.get(), thread, key * LG_HASH_FACTOR,
                                            lg_key_version(objects.get(), key));
    if (isRepeat(note))
      return;
    lg_clock_acquire(thread, lg_objects_read(objects.get(), key));
    lg_note_keep(note);
  }

  bool isRepeat(lg_note note) {
    repeats += lg_note_is_kept(note) ? 1 : 0;
    return lg_note_is_kept(note);
  }

  /// A new thread makes an access and then releases to the key. Returns the access's epoch.
  u64 releaseTo(unsigned long key) {
    lg_clock* thread = timeline.newClock(false);
    const u64 epoch = timeline.access(thread);
    release(thread, key);
    return epoch;
  }

  bool acquiringOrders(unsigned long key, u64 epoch) {
    lg_clock* thread = timeline.newClock(false);
    acquire(thread, key);
    return timeline.knows(thread, epoch);
  }

  Timeline timeline{LG_SLOTS_PER_WORD};
  std::vector<lg_object_set> sets{3};
  std::unique_ptr<lg_objects> objects = std::make_unique<lg_objects>();
  std::unique_ptr<lg_memo> memo = std::make_unique<lg_memo>();
  unsigned evictions = 0;
  unsigned repeats = 0;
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
  EXPECT_EQ(lg_objects_find(objects.get(), firstKey), nullptr);
  EXPECT_TRUE(acquiringOrders(firstKey, epoch));
  add(firstKey);
  EXPECT_TRUE(acquiringOrders(firstKey, epoch));
}

TEST_F(Objects, AClockThatACallbackRunsOnStays) {
  lg_clock* running = add(firstKey);
  running->runners = 1;
  for (unsigned long index = 1; index < 100; ++index)
    add(firstKey + index);
  EXPECT_EQ(lg_objects_find(objects.get(), firstKey), running);
}

TEST_F(Objects, AReleaseThatFindsItsSetBusyOrdersOnlyItsOwnPast) {
  lg_clock* reader = timeline.newClock(false);
  acquire(reader, firstKey);
  const u64 bystanders = timeline.access(timeline.newClock(false));
  lg_objects_set(objects.get(), firstKey)->busy = 1;
  const u64 epoch = releaseTo(firstKey);
  lg_objects_set(objects.get(), firstKey)->busy = 0;
  EXPECT_EQ(evictions, 1U);

  acquire(reader, firstKey);
  EXPECT_TRUE(timeline.knows(reader, epoch));
  EXPECT_FALSE(timeline.knows(reader, bystanders));
  add(firstKey);
  EXPECT_TRUE(acquiringOrders(firstKey, epoch));
}

TEST_F(Objects, TwoNotesThatHashAlikeAreBothKept) {
  const lg_clock* thread = timeline.newClock(false);
  const lg_note first = lg_note_of(memo.get(), thread, 1, 0);
  const lg_note second = lg_note_of(memo.get(), thread, 2, 0);
  ASSERT_EQ(first.place, second.place);
  lg_note_keep(first);
  EXPECT_FALSE(lg_note_is_kept(second));
  lg_note_keep(second);
  EXPECT_TRUE(lg_note_is_kept(first));
  EXPECT_TRUE(lg_note_is_kept(second));
}

TEST_F(Objects, MemosAndEvictionsLoseNoOrder) {
  std::mt19937 random(5);
  std::vector<lg_clock*> threads(6);
  for (lg_clock*& thread : threads)
    thread = timeline.newClock(false);
  std::map<const lg_clock*, std::set<u64>> known;
  std::map<unsigned long, std::set<u64>> released;
  for (unsigned step = 0; step < 30000; ++step) {
    lg_clock* thread = threads[random() % threads.size()];
    const unsigned long key = firstKey + random() % (random() % 10 == 0 ? 60 : 4);
    const unsigned choice = random() % 400;
    lg_objects_set(objects.get(), key)->busy = random() % 20 == 0 ? 1 : 0;
    if (choice == 0) {
      known[thread].insert(timeline.access(thread));
    } else if (choice % 2 == 0) {
      release(thread, key);
      released[key].insert(known[thread].begin(), known[thread].end());
    } else {
      acquire(thread, key);
      known[thread].insert(released[key].begin(), released[key].end());
      for (const u64 epoch : released[key])
        ASSERT_TRUE(timeline.knows(thread, epoch)) << "step " << step;
    }
  }
  EXPECT_GT(evictions, 100U);
  EXPECT_GT(repeats, 10000U);
}

} // namespace
