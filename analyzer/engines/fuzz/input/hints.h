#pragma once

#include "analyzer/engines/fuzz/input/repertoire.h"

#include <set>

namespace lockgap::fuzz {

/// Where the driver compared a value of a program's with another, gives it that other, as
/// syzkaller's hints and Redqueen do.
class Hints {
public:
  Hints(const Repertoire& repertoire, Random& random) : repertoire_(repertoire), random_(random) {}

  /// The likeliest first, and none that was given before.
  std::vector<Program> from(const Program& program, const std::vector<Comparison>& comparisons, size_t most);

private:
  const Repertoire& repertoire_;
  Random& random_;
  /// A verb, an ioctl's number, the place in its argument and the value.
  std::set<std::tuple<Verb, std::uint64_t, int, std::uint64_t>> given_;
};

} // namespace lockgap::fuzz
