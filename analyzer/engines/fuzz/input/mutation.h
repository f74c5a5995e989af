#pragma once

#include "analyzer/engines/fuzz/input/repertoire.h"

namespace lockgap::fuzz {

Action faultAt(const std::string& point, std::uint64_t after);

/// Makes whole programs.
class Composer {
public:
  Composer(Repertoire& repertoire, const Inputs& inputs, Random& random)
      : repertoire_(repertoire), inputs_(inputs), random_(random) {}

  Program fresh();
  /// It may take in the `other`.
  Program mutated(Program program, const Program& other);

private:
  void append(Program& program, unsigned task);
  void mutateOnce(Program& program, const Program& other);
  unsigned anyTask();

  Repertoire& repertoire_;
  const Inputs& inputs_;
  Random& random_;
};

} // namespace lockgap::fuzz
