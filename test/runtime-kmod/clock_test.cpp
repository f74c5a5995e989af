#include "test/runtime-kmod/timeline.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <latch>
#include <random>
#include <set>
#include <thread>
#include <vector>

namespace {

constexpr unsigned fewSlots = LG_SLOTS_PER_WORD;

/// Drives the clocks as the hooks do. As in the module, any clock may be a thread or an object.
class Clocks {
public:
  explicit Clocks(unsigned count, unsigned slots = fewSlots) : timeline_(slots), epochs_(count) {
    for (unsigned id = 0; id < count; ++id)
      clocks_.push_back(timeline_.newClock(id % 2 == 0));
  }

  u64 access(unsigned thread) {
    return epochs_[thread] = timeline_.access(clocks_[thread], epochs_[thread]);
  }
  void release(unsigned thread, unsigned object) {
    epochs_[thread] = 0;
    lg_clock_release(clocks_[thread], clocks_[object]);
  }
  void acquire(unsigned thread, unsigned object) {
    lg_clock_acquire(clocks_[thread], clocks_[object]);
  }
  void reset(unsigned thread) {
    epochs_[thread] = 0;
    lg_clock_reset(timeline_.get(), clocks_[thread]);
  }
  void afterAll(unsigned thread) { lg_clock_after_all(timeline_.get(), clocks_[thread]); }
  void forgetAll() { lg_clock_after_all(timeline_.get(), nullptr); }
  [[nodiscard]] bool knows(unsigned thread, u64 epoch) const {
    return timeline_.knows(clocks_[thread], epoch);
  }
  [[nodiscard]] unsigned reuses() const { return timeline_.reuses(); }

private:
  Timeline timeline_;
  std::vector<lg_clock*> clocks_;
  std::vector<u64> epochs_;
};

enum Name : unsigned { Timer, Writer, Flag, Reader, OtherFlag, Bystander, NameCount };

TEST(Clock, AThreadKnowsItsOwnAccessesAndNoOthers) {
  Clocks clocks(NameCount);
  const u64 epoch = clocks.access(Writer);
  clocks.access(Reader);
  EXPECT_TRUE(clocks.knows(Writer, epoch));
  EXPECT_FALSE(clocks.knows(Reader, epoch));
  EXPECT_EQ(clocks.access(Writer), epoch);
}

TEST(Clock, AReleaseOrdersOnlyWhatCameBeforeIt) {
  Clocks clocks(NameCount);
  const u64 before = clocks.access(Writer);
  clocks.release(Writer, Flag);
  const u64 after = clocks.access(Writer);
  clocks.acquire(Reader, Flag);
  clocks.acquire(Bystander, OtherFlag);
  EXPECT_TRUE(clocks.knows(Reader, before));
  EXPECT_FALSE(clocks.knows(Reader, after));
  EXPECT_FALSE(clocks.knows(Bystander, before));
}

TEST(Clock, OrderIsTransitive) {
  Clocks clocks(NameCount);
  const u64 epoch = clocks.access(Writer);
  clocks.release(Writer, Flag);
  clocks.acquire(Timer, Flag);
  clocks.release(Timer, OtherFlag);
  clocks.acquire(Reader, OtherFlag);
  EXPECT_TRUE(clocks.knows(Reader, epoch));
}

TEST(Clock, AGracePeriodOrdersThePastButNotTheFuture) {
  Clocks clocks(NameCount);
  const u64 before = clocks.access(Writer);
  clocks.afterAll(Reader);
  EXPECT_TRUE(clocks.knows(Reader, before));
  EXPECT_FALSE(clocks.knows(Bystander, before));
  EXPECT_FALSE(clocks.knows(Reader, clocks.access(Writer)));
}

TEST(Clock, ALostEventOrdersThePastForEveryThread) {
  Clocks clocks(NameCount);
  const u64 before = clocks.access(Writer);
  clocks.forgetAll();
  EXPECT_TRUE(clocks.knows(Bystander, before));
  EXPECT_FALSE(clocks.knows(Bystander, clocks.access(Writer)));
}

TEST(Clock, ANewTaskInheritsNothingFromTheLastOwnerOfItsContext) {
  Clocks clocks(NameCount);
  const u64 foreign = clocks.access(Writer);
  clocks.release(Writer, Flag);
  clocks.acquire(Reader, Flag);
  const u64 predecessors = clocks.access(Reader);
  clocks.reset(Reader);
  clocks.access(Reader);
  EXPECT_FALSE(clocks.knows(Reader, foreign));
  EXPECT_FALSE(clocks.knows(Reader, predecessors));
  clocks.acquire(Reader, Flag);
  EXPECT_TRUE(clocks.knows(Reader, foreign));
}

TEST(Clock, ManyTasksDoNotTakeTheSlotOfACallback) {
  Clocks clocks(8 * fewSlots);
  const u64 epoch = clocks.access(Timer);
  for (unsigned task = 1; task < 8 * fewSlots; task += 2) {
    clocks.access(task);
    ASSERT_FALSE(clocks.knows(task, epoch));
  }
}

TEST(Clock, EachReuseOfASlotIsCounted) {
  Clocks clocks(4 * fewSlots);
  constexpr unsigned slotsForTasks = fewSlots * 3 / 4;
  for (unsigned task = 0; task < slotsForTasks + 5; ++task)
    clocks.access(2 * task + 1);
  EXPECT_EQ(clocks.reuses(), 5U);
}

TEST(Clock, ThreadsThatStartTogetherGetSlotsOfTheirOwn) {
  constexpr unsigned each = LG_MAX_SLOTS / 4;
  for (unsigned round = 0; round < 50; ++round) {
    Timeline timeline(LG_MAX_SLOTS);
    std::vector<lg_clock*> clocks(size_t{2} * each);
    std::ranges::generate(clocks, [&] { return timeline.newClock(false); });
    std::latch start(2);
    const auto claim = [&](unsigned first) {
      start.arrive_and_wait();
      for (unsigned index = first; index < first + each; ++index)
        lg_clock_claim_slot(timeline.get(), clocks[index], 1);
    };
    std::thread rival(claim, each);
    claim(0);
    rival.join();
    std::set<unsigned> slots;
    for (const lg_clock* clock : clocks)
      slots.insert(clock->slot);
    ASSERT_EQ(slots.size(), clocks.size());
  }
}

TEST(Clock, AGracePeriodCoversAThreadThatHasUsedUpItsEra) {
  Clocks clocks(NameCount);
  u64 epoch = 0;
  for (unsigned step = 0; step < 3 * LG_EPOCHS_PER_ERA; ++step) {
    clocks.release(Writer, Flag);
    const u64 next = clocks.access(Writer);
    ASSERT_GT(next, epoch);
    epoch = next;
  }
  clocks.afterAll(Reader);
  EXPECT_TRUE(clocks.knows(Reader, epoch));
  EXPECT_FALSE(clocks.knows(Reader, clocks.access(Bystander)));
}

struct Verdicts {
  unsigned ordered = 0;
  unsigned unordered = 0;
  unsigned falselyOrdered = 0;
  unsigned falselyUnordered = 0;

  void add(bool truth, bool answer) {
    if (truth)
      ++(answer ? ordered : falselyUnordered);
    else
      ++(answer ? falselyOrdered : unordered);
  }
};

/// Runs random events on the clocks and on exact vector clocks, which have a slot for each life of
/// each thread and count every access.
Verdicts compareWithExactClocks(unsigned count, unsigned slots, unsigned resets, unsigned seed) {
  struct Access {
    unsigned life, time;
    u64 epoch;
  };
  Clocks clocks(count, slots);
  std::vector<unsigned> latest(count + resets);
  std::vector<std::vector<unsigned>> exact(count, latest);
  std::vector<unsigned> lives(count);
  std::ranges::generate(lives, [next = 0U]() mutable { return next++; });
  const auto join = [&](unsigned into, unsigned from) {
    for (size_t life = 0; life < latest.size(); ++life)
      exact[into][life] = std::max(exact[into][life], exact[from][life]);
  };

  std::mt19937 random(seed);
  std::vector<Access> accesses;
  Verdicts verdicts;
  for (unsigned step = 0; step < 3000; ++step) {
    const unsigned thread = random() % count;
    // Only tasks are reset, and nothing is released to a task's own clock.
    const unsigned object = random() % (count / 2) * 2;
    const unsigned choice = random() % 200;
    if (choice < 80) {
      const unsigned life = lives[thread];
      exact[thread][life] = ++latest[life];
      accesses.push_back({life, latest[life], clocks.access(thread)});
    } else if (choice < 135) {
      clocks.release(thread, object);
      join(object, thread);
    } else if (choice < 190) {
      clocks.acquire(thread, object);
      join(thread, object);
    } else if (choice == 190) {
      clocks.afterAll(thread);
      exact[thread] = latest;
    } else if (thread % 2 == 1 && resets != 0) {
      clocks.reset(thread);
      lives[thread] = count + --resets;
      std::ranges::fill(exact[thread], 0);
    }
    // A timer's clock is also an object, and whoever acquires it may see an epoch still in use.
    if (thread % 2 == 0)
      clocks.release(thread, thread);
    for (unsigned query = 0; query < 10 && !accesses.empty(); ++query) {
      const Access& access =
          accesses[accesses.size() - 1 - random() % std::min<size_t>(accesses.size(), 300)];
      verdicts.add(exact[thread][access.life] >= access.time, clocks.knows(thread, access.epoch));
    }
  }
  return verdicts;
}

TEST(Clock, IsExactWhileEachThreadHasASlot) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Verdicts verdicts = seed % 2 == 0 ? compareWithExactClocks(40, fewSlots, 0, seed)
                                            : compareWithExactClocks(100, 2 * fewSlots, 0, seed);
    EXPECT_EQ(verdicts.falselyUnordered, 0U) << "seed " << seed;
    EXPECT_EQ(verdicts.falselyOrdered, 0U) << "seed " << seed;
    EXPECT_GT(std::min(verdicts.ordered, verdicts.unordered), 1000U);
  }
}

TEST(Clock, ReusingSlotsNeverMakesOrderedAccessesLookUnordered) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Verdicts verdicts = compareWithExactClocks(2 * fewSlots, fewSlots, 50, seed);
    EXPECT_EQ(verdicts.falselyUnordered, 0U) << "seed " << seed;
    EXPECT_GT(verdicts.falselyOrdered, 0U) << "no clock slot was reused";
    EXPECT_GT(std::min(verdicts.ordered, verdicts.unordered), 100U);
  }
}

} // namespace
