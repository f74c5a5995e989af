#pragma once

#include "analyzer/engines/scan/filters/sides.h"
#include "analyzer/engines/scan/rules.h"

namespace lockgap::scan {

/// How much speaks for reporting an access without the lock. The less, the more filters apply.
enum class Standing : std::uint8_t {
  /// It only shows the value to the user, who can ask at any time.
  Observer,
  /// The lock is plainly meant for it.
  Plain,
  /// The rule has exceptions, so this may be one more.
  Likely,
  Weak,
};

/// Two accesses that conflict, and share no lock.
struct Pair {
  const MinedRule& rule;
  const Side& offender;
  const Side& other;
  Standing standing = Standing::Plain;

  /// Each as the one and as the other.
  [[nodiscard]] std::array<std::pair<const Side&, const Side&>, 2> bothWays() const {
    return {{{offender, other}, {other, offender}}};
  }
};

/// Why the two of a pair probably cannot meet.
struct Doubt {
  Hidden filter = Hidden::No;
  std::string_view reason;

  explicit operator bool() const { return filter != Hidden::No; }
};

/// Where an object lies, seen from a lock.
enum class Residence : std::uint8_t {
  /// It has the lock, is embedded in what has, or is a global.
  AtHome,
  /// What has the lock points to it, or has it in an array.
  Linked,
  Listed,
  Elsewhere,
};

Residence residenceOf(const Program& program, const Side& side, const MinedRule& rule);

} // namespace lockgap::scan
