#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <set>

extern "C" {
#include "runtime-kmod/tables/window.h"
}

namespace {

/// Ten seconds, at the pause that `run` sets.
constexpr unsigned refills = 30;
constexpr unsigned million = 1000000;
constexpr unsigned long first = 0xffffc90000400008;

using Objects = std::set<unsigned>;

/// The objects that a site checks. `objectAt` says which one its nth access touches.
Objects checkedBy(unsigned accessesPerRefill, const std::function<unsigned(unsigned)>& objectAt,
                  unsigned long stride = 16) {
  lg_window window{};
  lg_window_place(&window, 0xfedc0000);
  Objects checked;
  unsigned checks = 0;
  for (unsigned access = 0; access < refills * accessesPerRefill; ++access) {
    const unsigned object = objectAt(access);
    if (lg_window_takes(&window, lg_address_hash(first + object * stride))) {
      checked.insert(object);
      ++checks;
    }
    if ((access + 1) % accessesPerRefill == 0)
      lg_window_refill(&window);
  }
  EXPECT_LE(checks, 3 * refills * LG_WINDOW_BUDGET);
  return checked;
}

std::function<unsigned(unsigned)> anyOf(unsigned count, unsigned seed) {
  return [count, random = std::minstd_rand(seed)](unsigned) mutable { return random() % count; };
}

std::ptrdiff_t inBoth(const Objects& a, const Objects& b) {
  return std::ranges::count_if(a, [&](unsigned object) { return b.contains(object); });
}

TEST(Window, TwoBusySitesMeetAmongAMillionObjects) {
  for (const unsigned long stride : {16, 192, 4096})
    EXPECT_GT(inBoth(checkedBy(30000, anyOf(million, 1), stride),
                     checkedBy(30000, anyOf(million, 2), stride)),
              20)
        << "stride " << stride;
}

TEST(Window, ABusySiteMeetsASweepAndASlowerSite) {
  const Objects busy = checkedBy(60000, anyOf(million, 1));
  EXPECT_GT(inBoth(busy, checkedBy(40000, [](unsigned access) { return access % million; })), 20);
  EXPECT_GT(inBoth(busy, checkedBy(3000, anyOf(million, 2))), 3);
}

TEST(Window, StayingOnAnObjectIsNotComingBack) {
  const auto inBatches = [](unsigned access) { return access / 20 * 7919 % 100000; };
  EXPECT_GT(inBoth(checkedBy(60000, inBatches), checkedBy(60000, anyOf(100000, 2))), 20);
}

TEST(Window, ComesRoundToEachOfAFewObjects) {
  EXPECT_EQ(checkedBy(2000, [](unsigned access) { return access % 64; }, 640).size(), 64U);
  EXPECT_EQ(checkedBy(20000, [](unsigned access) { return access / 50 % 64; }, 640).size(), 64U);
  EXPECT_GT(checkedBy(2000, anyOf(64, 3), 640).size(), 56U);
}

/// The object that it was waiting to see again is among those that have gone.
TEST(Window, GetsRoundOnceAMillionObjectsHaveBecomeAFew) {
  lg_window window{};
  const auto visit = [&](unsigned objects, unsigned refillCount) {
    constexpr unsigned accessesPerRefill = 30000;
    for (unsigned access = 0; access < refillCount * accessesPerRefill; ++access) {
      lg_window_takes(&window, lg_address_hash(first + access % objects * 64UL));
      if ((access + 1) % accessesPerRefill == 0)
        lg_window_refill(&window);
    }
  };
  visit(million, 4);
  EXPECT_GE(lg_window_thinness(&window), LG_WINDOW_THIN_LEVEL);
  visit(64, 100);
  EXPECT_LT(window.level, LG_WINDOW_THIN_LEVEL);
  EXPECT_GE(window.thinnest, LG_WINDOW_THIN_LEVEL);
  EXPECT_EQ(lg_window_thinness(&window), 0U);
}

} // namespace
