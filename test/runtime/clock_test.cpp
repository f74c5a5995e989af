#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

extern "C" {
#include "runtime-kmod/clock.h"
}

namespace {

/// Drives the clocks as the hooks do. As in the module, any clock may be a strand or an object.
class Clocks {
public:
  explicit Clocks(unsigned count) : clocks_(count), stamps_(count) {
    for (unsigned id = 0; id < count; ++id)
      lg_clock_init(&clocks_[id], id, id % 2 == 0);
  }

  u64 access(unsigned strand) {
    return stamps_[strand] = lg_clock_stamp(&timeline_, &clocks_[strand], stamps_[strand]);
  }
  void release(unsigned strand, unsigned object) {
    stamps_[strand] = 0;
    lg_clock_give(&clocks_[strand], &clocks_[object]);
  }
  void acquire(unsigned strand, unsigned object) {
    lg_clock_take(&clocks_[strand], &clocks_[object]);
  }
  void reset(unsigned strand) {
    stamps_[strand] = 0;
    lg_clock_reset(&timeline_, &clocks_[strand]);
  }
  void afterAll(unsigned strand) { lg_clock_after_all(&timeline_, &clocks_[strand]); }
  void forgetAll() { lg_clock_after_all(&timeline_, nullptr); }
  [[nodiscard]] bool knows(unsigned strand, u64 stamp) const {
    return lg_clock_knows(&timeline_, &clocks_[strand], stamp);
  }

private:
  lg_timeline timeline_{};
  std::vector<lg_clock> clocks_;
  std::vector<u64> stamps_;
};

enum Name : unsigned { Timer, Writer, Flag, Reader, OtherFlag, Bystander, NameCount };

TEST(Clock, AStrandKnowsItsOwnAccessesAndNoOthers) {
  Clocks clocks(NameCount);
  const u64 stamp = clocks.access(Writer);
  clocks.access(Reader);
  EXPECT_TRUE(clocks.knows(Writer, stamp));
  EXPECT_FALSE(clocks.knows(Reader, stamp));
  EXPECT_EQ(clocks.access(Writer), stamp);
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
  const u64 stamp = clocks.access(Writer);
  clocks.release(Writer, Flag);
  clocks.acquire(Timer, Flag);
  clocks.release(Timer, OtherFlag);
  clocks.acquire(Reader, OtherFlag);
  EXPECT_TRUE(clocks.knows(Reader, stamp));
}

TEST(Clock, AGracePeriodOrdersThePastButNotTheFuture) {
  Clocks clocks(NameCount);
  const u64 before = clocks.access(Writer);
  clocks.afterAll(Reader);
  EXPECT_TRUE(clocks.knows(Reader, before));
  EXPECT_FALSE(clocks.knows(Bystander, before));
  EXPECT_FALSE(clocks.knows(Reader, clocks.access(Writer)));
}

TEST(Clock, ALostEventOrdersThePastForEveryStrand) {
  Clocks clocks(NameCount);
  const u64 before = clocks.access(Writer);
  clocks.forgetAll();
  EXPECT_TRUE(clocks.knows(Bystander, before));
  EXPECT_FALSE(clocks.knows(Bystander, clocks.access(Writer)));
}

TEST(Clock, ANewTaskInheritsNothingFromTheLastOwnerOfItsSlot) {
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

TEST(Clock, ManyTasksDoNotTakeTheLaneOfACallback) {
  Clocks clocks(8 * LG_LANES);
  const u64 stamp = clocks.access(Timer);
  for (unsigned task = 1; task < 8 * LG_LANES; task += 2) {
    clocks.access(task);
    ASSERT_FALSE(clocks.knows(task, stamp));
  }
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

/// Runs random events on the clocks and on exact vector clocks, which have a lane for each life of
/// each strand and count every access.
Verdicts compareWithExactClocks(unsigned count, unsigned resets, unsigned seed) {
  struct Access {
    unsigned life, time;
    u64 stamp;
  };
  Clocks clocks(count);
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
    const unsigned strand = random() % count;
    // Only tasks are reset, and nothing is released to a task's own clock.
    const unsigned object = random() % (count / 2) * 2;
    const unsigned choice = random() % 200;
    if (choice < 80) {
      const unsigned life = lives[strand];
      exact[strand][life] = ++latest[life];
      accesses.push_back({life, latest[life], clocks.access(strand)});
    } else if (choice < 135) {
      clocks.release(strand, object);
      join(object, strand);
    } else if (choice < 190) {
      clocks.acquire(strand, object);
      join(strand, object);
    } else if (choice == 190) {
      clocks.afterAll(strand);
      exact[strand] = latest;
    } else if (strand % 2 == 1 && resets != 0) {
      clocks.reset(strand);
      lives[strand] = count + --resets;
      std::ranges::fill(exact[strand], 0);
    }
    // A timer's clock is also an object, and whoever acquires it may see a stamp still in use.
    if (strand % 2 == 0)
      clocks.release(strand, strand);
    for (unsigned query = 0; query < 10 && !accesses.empty(); ++query) {
      const Access& access =
          accesses[accesses.size() - 1 - random() % std::min<size_t>(accesses.size(), 300)];
      verdicts.add(exact[strand][access.life] >= access.time, clocks.knows(strand, access.stamp));
    }
  }
  return verdicts;
}

TEST(Clock, IsExactWhileEachStrandHasALane) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Verdicts verdicts = compareWithExactClocks(40, 0, seed);
    EXPECT_EQ(verdicts.falselyUnordered, 0U) << "seed " << seed;
    EXPECT_EQ(verdicts.falselyOrdered, 0U) << "seed " << seed;
    EXPECT_GT(std::min(verdicts.ordered, verdicts.unordered), 1000U);
  }
}

TEST(Clock, ReusingLanesNeverMakesOrderedAccessesLookUnordered) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Verdicts verdicts = compareWithExactClocks(2 * LG_LANES, 50, seed);
    EXPECT_EQ(verdicts.falselyUnordered, 0U) << "seed " << seed;
    EXPECT_GT(verdicts.falselyOrdered, 0U) << "no lane was reused";
    EXPECT_GT(std::min(verdicts.ordered, verdicts.unordered), 100U);
  }
}

} // namespace
