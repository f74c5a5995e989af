// The two structures that describe memory: lifetimes and the shadow.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <thread>
#include <vector>

extern "C" {
#include "runtime-kmod/tables/lifetime.h"
#include "runtime-kmod/tables/shadow.h"
}

namespace {

constexpr unsigned long heap = 0xffff888000000000;
constexpr unsigned long page = 1UL << LG_PAGE_SHIFT;

class Lifetime : public testing::Test {
protected:
  Lifetime() {
    lifetimes.sets = sets.data();
    lifetimes.mask = sets.size() - 1;
  }

  lg_age touch(unsigned long offset) { return lg_lifetime_touch(&lifetimes, heap + offset); }
  bool isTouched(unsigned long offset) { return lg_lifetime_is_touched(&lifetimes, heap + offset); }

  /// Counts the granules that it forgot, and fails if it remembers one that was freed.
  unsigned compareWithASet(unsigned long pages) {
    std::set<unsigned long> touched;
    std::mt19937 random(3);
    unsigned forgotten = 0;
    for (unsigned step = 0; step < 50000 && !HasFailure(); ++step) {
      const unsigned long offset = random() % (pages * page / LG_GRANULE) * LG_GRANULE;
      if (random() % 50 != 0) {
        const bool isNew = touched.insert(offset).second;
        const bool looksNew = touch(offset) != LG_TOUCHED;
        EXPECT_TRUE(looksNew || !isNew) << "step " << step;
        forgotten += looksNew && !isNew ? 1 : 0;
        continue;
      }
      const unsigned long size = std::min(random() % (page + page / 2), pages * page - offset);
      (step % 2 == 0 ? lg_lifetime_begin : lg_lifetime_end)(&lifetimes, heap + offset, size);
      touched.erase(touched.lower_bound(offset), touched.lower_bound(offset + size));
    }
    return forgotten;
  }

  std::vector<lg_page_set> sets{4};
  lg_lifetimes lifetimes{};
};

TEST_F(Lifetime, TellsWhoAllocatedAGranuleAtItsFirstTouch) {
  lg_lifetime_begin(&lifetimes, heap, 16);
  EXPECT_EQ(touch(8), LG_NEW_FROM_DRIVER);
  EXPECT_EQ(touch(15), LG_TOUCHED);
  EXPECT_EQ(touch(16), LG_NEW_FROM_ELSEWHERE);
  lg_lifetime_end(&lifetimes, heap, 16);
  EXPECT_EQ(touch(8), LG_NEW_FROM_ELSEWHERE);
}

TEST_F(Lifetime, AFreeAcrossPagesSparesItsNeighbours) {
  for (const unsigned long offset : {page - 16, page - 8, page, page + 8})
    touch(offset);
  lg_lifetime_end(&lifetimes, heap + page - 8, 16);
  EXPECT_TRUE(isTouched(page - 16));
  EXPECT_FALSE(isTouched(page - 8));
  EXPECT_FALSE(isTouched(page));
  EXPECT_TRUE(isTouched(page + 8));
}

TEST_F(Lifetime, FreeingUnknownMemoryOrNothingChangesNothing) {
  touch(0);
  lg_lifetime_end(&lifetimes, heap, 0);
  lg_lifetime_end(&lifetimes, heap + page, 1000 * page);
  EXPECT_TRUE(isTouched(0));
  EXPECT_EQ(lg_find_page(&lifetimes, heap + page), nullptr);
}

TEST_F(Lifetime, ALargeAllocationIsNewToItsEnd) {
  touch(99 * page);
  ASSERT_TRUE(isTouched(99 * page));
  lg_lifetime_begin(&lifetimes, heap, 100 * page);
  EXPECT_FALSE(isTouched(99 * page));
}

TEST_F(Lifetime, IsExactWhileEachPageHasAWay) {
  EXPECT_EQ(compareWithASet(LG_PAGE_WAYS), 0U);
  EXPECT_EQ(lg_lifetime_evictions(&lifetimes), 0U);
}

TEST_F(Lifetime, EvictionForgetsButNeverRevivesAFreedObject) {
  EXPECT_GT(compareWithASet(sets.size() * LG_PAGE_WAYS * 2), 0U);
  EXPECT_GT(lg_lifetime_evictions(&lifetimes), 0U);
}

TEST_F(Lifetime, AnAliasEndsWithItsWholePage) {
  touch(7 * page + 8);
  lg_lifetime_alias(&lifetimes, heap, heap + 7 * page + 8);
  lg_lifetime_end(&lifetimes, heap, 64);
  EXPECT_TRUE(isTouched(7 * page + 8));
  lg_lifetime_end(&lifetimes, heap, page);
  EXPECT_FALSE(isTouched(7 * page + 8));
}

constexpr u16 lockA = 4;

lg_shadow_entry entryOf(u32 classId, u8 flags, const std::vector<u16>& held = {}, u8 bytes = 0xff) {
  lg_shadow_entry entry{};
  entry.class_id = classId;
  entry.flags = flags;
  entry.bytes = bytes;
  std::ranges::copy(held, std::begin(entry.locks.held));
  return entry;
}

bool conflict(const lg_shadow_entry& a, const lg_shadow_entry& b) {
  EXPECT_EQ(lg_entries_conflict(&a, &b), lg_entries_conflict(&b, &a));
  return lg_entries_conflict(&a, &b);
}

TEST(Conflict, NeedsCommonBytesAndAWrite) {
  EXPECT_TRUE(conflict(entryOf(1, LG_ENTRY_WRITE, {}, 0x0f), entryOf(2, 0, {}, 0x18)));
  EXPECT_FALSE(conflict(entryOf(1, LG_ENTRY_WRITE, {}, 0x0f), entryOf(2, 0, {}, 0xf0)));
  EXPECT_FALSE(conflict(entryOf(1, 0), entryOf(2, 0)));
}

class Shadow : public testing::Test {
protected:
  Shadow() {
    shadow.sets = sets.data();
    shadow.bits = 1;
  }

  unsigned evictedHistories = 0;
  unsigned evictedAccesses = 0;

  void remember(unsigned long granule, const lg_shadow_entry& entry) {
    lg_history history{};
    ASSERT_TRUE(lg_shadow_open(&shadow, granule, &history));
    evictedHistories += history.evicted != 0 ? 1 : 0;
    evictedAccesses += lg_shadow_remember(&history, &entry) ? 0 : 1;
    lg_shadow_close(&history);
  }

  std::multiset<u32> classesAt(unsigned long granule) {
    std::multiset<u32> classes;
    lg_history history{};
    EXPECT_TRUE(lg_shadow_open(&shadow, granule, &history));
    for (unsigned i = 0; i < *history.count; ++i)
      classes.insert(history.entries[i].class_id);
    lg_shadow_close(&history);
    return classes;
  }

  std::vector<lg_cell_set> sets{2};
  lg_shadow shadow{};
};

TEST_F(Shadow, KeepsOneEntryForEachClassAndBytes) {
  remember(heap, entryOf(1, 0));
  remember(heap, entryOf(1, 0));
  remember(heap, entryOf(2, 0, {}, 0x0f));
  remember(heap, entryOf(2, 0, {}, 0xf0));
  EXPECT_EQ(classesAt(heap), (std::multiset<u32>{1, 2, 2}));
  EXPECT_TRUE(classesAt(heap + LG_GRANULE).empty());
}

TEST_F(Shadow, ManyLockedReadersDoNotPushOutAnUnlockedWrite) {
  remember(heap, entryOf(1, LG_ENTRY_WRITE));
  for (u32 reader = 2; reader < 100; ++reader)
    remember(heap, entryOf(reader, 0, {lockA}));
  const auto classes = classesAt(heap);
  EXPECT_EQ(classes.size(), size_t{LG_CELL_ENTRIES});
  EXPECT_TRUE(classes.contains(1));
  EXPECT_TRUE(classes.contains(99));
  EXPECT_EQ(evictedAccesses, 99U - LG_CELL_ENTRIES);
}

TEST_F(Shadow, SetUpIsForgottenFirst) {
  remember(heap, entryOf(1, LG_ENTRY_WRITE | LG_ENTRY_SETUP));
  for (u32 reader = 0; reader < LG_CELL_ENTRIES; ++reader)
    remember(heap, entryOf(2 + reader, 0));
  EXPECT_FALSE(classesAt(heap).contains(1));
  EXPECT_EQ(evictedAccesses, 0U);
}

TEST_F(Shadow, AStreamOfBuffersDoesNotEvictBusyState) {
  remember(heap, entryOf(1, 0));
  remember(heap, entryOf(2, 0));
  for (unsigned long buffer = 1; buffer < 1000; ++buffer)
    remember(heap + buffer * LG_GRANULE, entryOf(3, LG_ENTRY_WRITE));
  EXPECT_EQ(classesAt(heap), (std::multiset<u32>{1, 2}));
  EXPECT_EQ(evictedHistories, 1000 - sets.size() * LG_CELL_WAYS);
}

TEST_F(Shadow, NeverShowsOneGranulesEntriesForAnother) {
  std::mt19937 random(4);
  for (unsigned step = 0; step < 20000; ++step) {
    const u32 number = random() % 20;
    const u32 classId = number * 100UL + random() % 12;
    remember(heap + number * LG_GRANULE, entryOf(classId, random() % 2));
    const auto classes = classesAt(heap + number * LG_GRANULE);
    ASSERT_EQ(classes.count(classId), 1U);
    ASSERT_EQ(*classes.begin() / 100, number);
    ASSERT_EQ(*classes.rbegin() / 100, number);
  }
}

TEST_F(Shadow, AnInterruptGivesUpInsteadOfWaiting) {
  lg_history task{};
  lg_history interrupt{};
  ASSERT_TRUE(lg_shadow_open(&shadow, heap, &task));
  EXPECT_FALSE(lg_shadow_open(&shadow, heap, &interrupt));
  lg_shadow_close(&task);
  EXPECT_TRUE(lg_shadow_open(&shadow, heap, &interrupt));
}

TEST_F(Shadow, OnlyOneThreadHasAGranuleOpen) {
  constexpr unsigned rounds = 20000;
  unsigned guarded = 0;
  const auto count = [&] {
    for (unsigned round = 0; round < rounds; ++round) {
      lg_history history{};
      while (!lg_shadow_open(&shadow, heap, &history))
        std::this_thread::yield();
      ++guarded;
      lg_shadow_close(&history);
    }
  };
  std::thread rival(count);
  count();
  rival.join();
  EXPECT_EQ(guarded, 2 * rounds);
}

} // namespace
