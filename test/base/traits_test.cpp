#include "analyzer/base/summary/traits.h"

#include <gmock/gmock.h>

#include <random>

namespace lockgap {
namespace {

TEST(Traits, ComeBackFromTheirWords) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 1000; ++round) {
    Traits traits;
    for (size_t count = random() % 6; count > 0; --count)
      traits.add(static_cast<Trait>(random() % Traits::count));
    for (size_t count = random() % 3; count > 0; --count)
      traits.storedConstants.insert(static_cast<std::int64_t>(random()) >> random() % 64);
    if (random() % 2 == 0)
      traits.element = static_cast<std::int64_t>(random() % 9) - 4;
    EXPECT_TRUE(Traits::fromWords(traits.words()) == traits) << round;
  }
}

TEST(Traits, KeepTheirStoredWords) {
  Traits traits{Trait::PassesRingEntry, Trait::StoresNull, Trait::Decides, Trait::AnyInstance};
  traits.storedConstants = {-1};
  traits.element = 3;
  EXPECT_THAT(traits.words(), testing::ElementsAre("any_instance", "decides", "element_3",
                                                   "passes_slot", "stores_-1", "stores_null"));
}

TEST(Traits, AreNotFoundInsideOtherWords) {
  EXPECT_TRUE(Traits::fromWords({"unmarked", "stores_", "stores_1x", "element_", ""}).empty());
}

} // namespace
} // namespace lockgap
