// The two structures that a record passes through: the intern table and the queue.
#include <gtest/gtest.h>

#include <array>
#include <deque>
#include <map>
#include <random>
#include <thread>
#include <vector>

extern "C" {
#include "runtime-kmod/tables/intern.h"
#include "runtime-kmod/tables/queue.h"
}

namespace {

constexpr unsigned threadCount = 4;

struct InternTable {
  explicit InternTable(unsigned bits) : keys(size_t{1} << bits) {
    table.keys = keys.data();
    table.bits = bits;
  }
  std::vector<u64> keys;
  struct lg_intern table = {};
};

TEST(Intern, AddsAKeyOnceAndKeepsItsId) {
  InternTable set(4);
  bool added = false;
  EXPECT_EQ(lg_intern_find(&set.table, 42), 0U);
  const u32 id = lg_intern(&set.table, 42, &added);
  ASSERT_NE(id, 0U);
  EXPECT_TRUE(added);
  EXPECT_EQ(lg_intern(&set.table, 42, &added), id);
  EXPECT_FALSE(added);
  EXPECT_EQ(lg_intern_find(&set.table, 42), id);
  EXPECT_EQ(lg_intern_key(&set.table, id), 42U);
}

TEST(Intern, AFullTableRefusesNewKeysAndKeepsTheOld) {
  InternTable set(4);
  bool added = false;
  for (u64 key = 1; key <= 16; ++key)
    ASSERT_NE(lg_intern(&set.table, key, &added), 0U);
  EXPECT_EQ(lg_intern(&set.table, 17, &added), 0U);
  EXPECT_FALSE(added);
  EXPECT_EQ(lg_intern_find(&set.table, 17), 0U);
  for (u64 key = 1; key <= 16; ++key)
    EXPECT_EQ(lg_intern_key(&set.table, lg_intern(&set.table, key, &added)), key);
}

TEST(Intern, AgreesWithAMapOnKeysShapedLikeRecords) {
  InternTable set(12);
  std::map<u64, u32> model;
  std::mt19937 random(1);
  // Three quarters full, which must not lose a key.
  while (model.size() < 3072) {
    const u64 key = lockgap_key_of(1 + random() % 40, random() % 40, random() % 4, random() % 2);
    bool added = false;
    const u32 id = lg_intern(&set.table, key, &added);
    const auto [known, isNew] = model.emplace(key, id);
    ASSERT_NE(id, 0U);
    ASSERT_EQ(added, isNew);
    ASSERT_EQ(id, known->second);
    ASSERT_EQ(lg_intern_key(&set.table, id), key);
  }
}

TEST(Intern, OfManyThreadsExactlyOneAddsEachKey) {
  constexpr u64 keyCount = 100000;
  InternTable set(18);
  std::vector<std::vector<std::pair<u32, bool>>> results(threadCount);
  std::vector<std::jthread> threads;
  threads.reserve(threadCount);
  for (auto& mine : results) {
    threads.emplace_back([&] {
      for (u64 key = 1; key <= keyCount; ++key) {
        auto& [id, added] = mine.emplace_back();
        id = lg_intern(&set.table, key, &added);
      }
    });
  }
  threads.clear();

  for (u64 key = 1; key <= keyCount; ++key) {
    unsigned adders = 0;
    for (const auto& theirs : results) {
      ASSERT_EQ(theirs[key - 1].first, lg_intern_find(&set.table, key));
      adders += theirs[key - 1].second ? 1 : 0;
    }
    ASSERT_EQ(adders, 1U) << "key " << key;
  }
}

class Queue : public testing::Test {
protected:
  static constexpr u32 capacity = 64;

  Queue() {
    queue.ring = ring.data();
    queue.capacity = capacity;
  }

  bool push(u32 id, u32 kind = LOCKGAP_RECORD_PATH) {
    const lockgap_record record{kind, id, ~u64{id}};
    return lg_queue_push(&queue, &record);
  }

  std::vector<lockgap_record> ring{capacity};
  lg_queue queue{};
  lockgap_record popped{};
};

TEST_F(Queue, RefusesARecordWhenFullAndRecovers) {
  EXPECT_FALSE(lg_queue_pop(&queue, &popped));
  for (u32 id = 0; id < capacity; ++id)
    ASSERT_TRUE(push(id));
  EXPECT_FALSE(push(capacity));
  ASSERT_TRUE(lg_queue_pop(&queue, &popped));
  EXPECT_EQ(popped.id, 0U);
  EXPECT_TRUE(push(capacity));
}

TEST_F(Queue, WaitsForAnInterruptedProducer) {
  // It has claimed the first place, and an interrupt fills the second.
  ++queue.head;
  ASSERT_TRUE(push(2));
  EXPECT_FALSE(lg_queue_pop(&queue, &popped));

  ring[0] = {LOCKGAP_RECORD_PATH, 1, 1};
  for (const u32 id : {1U, 2U}) {
    ASSERT_TRUE(lg_queue_pop(&queue, &popped));
    EXPECT_EQ(popped.id, id);
  }
}

TEST_F(Queue, AgreesWithADequeWhileItsIndicesWrap) {
  queue.head = queue.tail = UINT32_MAX - 1000;
  std::deque<u32> model;
  std::mt19937 random(2);
  for (u32 step = 0; step < 20000; ++step) {
    const bool isFilling = step / 500 % 2 == 0;
    if (random() % 4 < (isFilling ? 3U : 1U)) {
      ASSERT_EQ(push(step), model.size() < capacity);
      if (model.size() < capacity)
        model.push_back(step);
      continue;
    }
    ASSERT_EQ(lg_queue_pop(&queue, &popped), !model.empty());
    if (!model.empty()) {
      ASSERT_EQ(popped.id, model.front());
      model.pop_front();
    }
  }
}

TEST_F(Queue, DeliversEachProducersRecordsWholeAndInOrder) {
  constexpr u32 recordsEach = 5000;
  std::vector<std::jthread> producers;
  producers.reserve(threadCount);
  for (u32 producer = 1; producer <= threadCount; ++producer) {
    producers.emplace_back([this, producer] {
      for (u32 id = 0; id < recordsEach; ++id) {
        while (!push(id, producer))
          std::this_thread::yield();
      }
    });
  }

  std::array<u32, threadCount> next{};
  unsigned wrong = 0;
  for (u32 received = 0; received < threadCount * recordsEach; ++received) {
    while (!lg_queue_pop(&queue, &popped))
      std::this_thread::yield();
    if (popped.id != next.at(popped.kind - 1)++ || popped.key != ~u64{popped.id})
      ++wrong;
  }
  EXPECT_EQ(wrong, 0U);
  EXPECT_FALSE(lg_queue_pop(&queue, &popped));
}

} // namespace
