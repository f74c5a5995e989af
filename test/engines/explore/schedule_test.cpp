#include "analyzer/base/support/error.h"
#include "analyzer/base/support/text.h"
#include "analyzer/engines/explore/schedule.h"

#include <gtest/gtest.h>

#include <random>

namespace lockgap::explore {
namespace {

Schedule randomSchedule(std::mt19937_64& random) {
  Schedule schedule{.model = static_cast<Model>(random() % 3),
                    .spuriousWakeUps = static_cast<unsigned>(random() % 3),
                    .storingRounds = static_cast<unsigned>(1 + random() % 3),
                    .exactLoops = {random()}};
  const unsigned threads = 1 + random() % 5;
  for (unsigned thread = 1; thread < threads; ++thread)
    schedule.lineages.emplace_back(random() % thread, thread);
  for (unsigned left = random() % 4; left > 0; --left)
    schedule.sharedWords.insert(0x10000 + random() % 0x1000'0000 * 8);
  for (unsigned left = 1 + random() % 20; left > 0; --left)
    schedule.turns.push_back({static_cast<Schedule::Turn::Kind>(random() % 3),
                              static_cast<ThreadId>(random() % threads), random(), random(),
                              random()});
  return schedule;
}

TEST(Schedule, ReadsBackWhatWasWrittenAlsoAfterAWindowsEditor) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937_64 random(seed);
    const Schedule schedule = randomSchedule(random);
    EXPECT_TRUE(parseSchedule(textOf(schedule), "s") == schedule) << seed;
    EXPECT_TRUE(parseSchedule("\xef\xbb\xbf" + replaceAll(textOf(schedule), "\n", "\r\n"), "s") ==
                schedule)
        << seed;
  }
}

TEST(Schedule, DamageIsRefusedOrLeavesAValidSchedule) {
  unsigned refused = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937_64 random(seed);
    std::string text = textOf(randomSchedule(random));
    text[random() % text.size()] = static_cast<char>(random());
    try {
      const Schedule read = parseSchedule(text, "s");
      EXPECT_TRUE(parseSchedule(textOf(read), "s") == read) << seed;
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000U);
}

} // namespace
} // namespace lockgap::explore
