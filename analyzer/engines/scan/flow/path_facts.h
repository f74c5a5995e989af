#pragma once

#include "analyzer/base/summary/summary.h"

namespace lockgap::scan {

/// What is known of one value.
struct Known {
  enum class Kind : std::uint8_t { Nothing, NotZero, Negative, Exactly };
  Kind kind = Kind::Nothing;
  /// Sign-extended, except that a truth value is 0 or 1.
  std::int64_t number = 0;

  static Known exactly(std::int64_t number) { return {Kind::Exactly, number}; }
  [[nodiscard]] bool isExact() const { return kind == Kind::Exactly; }
  [[nodiscard]] bool isZero() const { return isExact() && number == 0; }
  [[nodiscard]] bool isNotZero() const { return kind != Kind::Nothing && !isZero(); }
  [[nodiscard]] bool isNegative() const { return kind == Kind::Negative || number < 0; }
  [[nodiscard]] Known joined(Known other) const;
  auto operator<=>(const Known&) const = default;
};

/// What holds on every path that led here with one lockset. That is enough to tell which way a
/// trylock went, and to pair two branches on one condition. Harder cases are left to the solver.
class PathFacts {
public:
  using Values = std::vector<summary::Value>;

  [[nodiscard]] Known evaluate(const Values& values, summary::Index value) const;
  /// False if the opposite is known.
  bool assume(const Values& values, summary::Index value, bool isNotZero);
  void set(summary::Index value, Known known);
  /// Forgets what a new round of the loop that starts at this block computes afresh.
  void forgetFrom(const Values& values, summary::Index block);
  /// Keeps what both know. True if that is less than before.
  bool join(const PathFacts& other);
  /// Whether the two contradict each other, and only in what integer parameters decide.
  [[nodiscard]] bool differByParameters(const Values& values, const PathFacts& other) const;
  /// Those that the parameters alone decide.
  [[nodiscard]] PathFacts aboutParameters(const Values& values) const;
  /// Whether any of these is false where the other's are true.
  [[nodiscard]] bool contradicts(const Values& values, const PathFacts& other) const;

  bool operator==(const PathFacts&) const = default;

private:
  [[nodiscard]] Known lookUp(summary::Index value) const;

  /// Oldest first.
  std::vector<std::pair<summary::Index, Known>> facts_;
};

} // namespace lockgap::scan
