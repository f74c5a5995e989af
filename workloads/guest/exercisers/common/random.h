#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace lockgap::guest {

inline std::minstd_rand& randomEngine() {
  thread_local std::minstd_rand engine(std::random_device{}());
  return engine;
}

/// A number from `lowest` to `highest`, both included.
template <typename Integer> Integer randomBetween(Integer lowest, Integer highest) {
  return std::uniform_int_distribution<Integer>(lowest, highest)(randomEngine());
}

inline bool oneIn(int chances) {
  return randomBetween(1, chances) == 1;
}

/// One of `choices`, which must not be empty.
template <typename Range> auto randomChoice(const Range& choices) {
  return choices[randomBetween<std::size_t>(0, std::size(choices) - 1)];
}

} // namespace lockgap::guest
