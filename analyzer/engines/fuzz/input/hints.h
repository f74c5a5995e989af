#pragma once

#include "analyzer/engines/fuzz/input/repertoire.h"

namespace lockgap::fuzz {

/// Where the driver compared a value of a program's with another, gives it that other, as
/// syzkaller's hints and Redqueen do.
class Hints {
public:
  Hints(const Repertoire& repertoire, Random& random) : repertoire_(repertoire), random_(random) {}

  /// The likeliest first, and none that has been given a few times before.
  std::vector<Program> from(const Program& program, const std::vector<Comparison>& comparisons,
                            size_t most);

private:
  const Repertoire& repertoire_;
  Random& random_;
  /// How often, by the action's position, its ioctl or its file, the place in it and the value.
  std::map<std::tuple<size_t, std::uint64_t, int, std::uint64_t>, int> given_;
};

} // namespace lockgap::fuzz
