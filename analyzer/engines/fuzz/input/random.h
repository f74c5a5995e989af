#pragma once

#include <cmath>
#include <cstdint>
#include <iterator>
#include <random>

namespace lockgap::fuzz {

/// Every choice of the search. The standard's distributions differ between libraries, so a seed
/// would not carry over with those.
class Random {
public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t word() { return engine_(); }
  std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }
  bool percent(unsigned chance) { return below(100) < chance; }
  /// Mostly near 0.
  std::uint64_t lowBelow(std::uint64_t limit) { return below(1 + below(limit)); }

  /// `choices` must not be empty.
  template <typename Range> auto& among(Range& choices) {
    return choices[below(std::size(choices))];
  }
  template <typename Value> Value among(std::initializer_list<Value> choices) {
    return choices.begin()[below(choices.size())];
  }

private:
  std::mt19937_64 engine_;
};

/// What some choice has cost, and what has come of it. The search takes the lowest price, so each
/// gets time by its worth, and what is slow is done seldom.
struct Account {
  double worth = 1;
  double seconds = 0;
  double gains = 0;

  [[nodiscard]] double price() const {
    constexpr double startingSeconds = 0.02;
    return (seconds + startingSeconds) / (worth * std::sqrt(1 + gains));
  }
};

} // namespace lockgap::fuzz
