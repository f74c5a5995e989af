#pragma once

#include "analyzer/engines/fuzz/guest.h"

#include <set>

namespace lockgap::fuzz {

/// Keeps the search from losing guest after guest in the same way.
class Quarantine {
public:
  /// After a program whose guest has failed.
  void blame(const Program& program, const Outcome& outcome);
  [[nodiscard]] bool holds(const Program& program) const;

private:
  /// Actions without their arguments. A program is held if it has them all.
  using Suspects = std::set<std::tuple<Verb, std::string, std::string, std::uint64_t>>;

  static void addTo(Suspects& suspects, const Action& action);

  std::set<Suspects> warned_;
  std::set<Suspects> held_;
};

} // namespace lockgap::fuzz
