#pragma once

#include "analyzer/engines/scan/program.h"

namespace lockgap::scan {

/// The order of one function's steps, and which step gave which value.
class ControlFlow {
public:
  explicit ControlFlow(const Function& function);

  /// Whether every path to `second` passes `first`.
  [[nodiscard]] bool dominates(Index first, Index second) const;
  /// Whether some path leads from `first` to `second` within one round of any loop.
  [[nodiscard]] bool precedes(Index first, Index second) const;
  struct Condition {
    Index value = 0;
    /// It is one of several, of which any will do.
    bool hasAlternative = false;
  };
  /// Those that every path to the step must meet, the nearest first.
  [[nodiscard]] std::vector<Condition> conditionsAt(Index step) const;
  /// The reads and the calls that a value is made of, each with its own value.
  [[nodiscard]] std::vector<std::pair<Index, Index>> sourcesOf(Index value) const;
  /// The read that loaded a pointer to it.
  [[nodiscard]] std::optional<Index> loaderOf(Index object) const;
  /// The accesses to it, and the calls that are given it.
  [[nodiscard]] std::span<const Index> usersOf(Index object) const { return users_[object]; }

private:
  struct Block {
    Index dominator = 0;
    /// Of the edges that lead in, if each has one.
    std::vector<Index> conditions;
    bool hasPlainWayIn = false;
    /// The nearest block above it that has conditions.
    Index guardedAbove = 0;
    /// Its blocks in the dominator tree have numbers from here up to `last`.
    Index number = 0;
    Index last = 0;
  };

  [[nodiscard]] Index blockOf(Index step) const;
  void findDominators();
  void numberTree();
  void indexSteps();

  const Function& function_;
  std::vector<Block> blocks_;
  std::unordered_map<Index, Index> sources_;
  std::unordered_map<Index, Index> loaders_;
  std::vector<std::vector<Index>> users_;
  /// For some blocks: those that each leads to.
  mutable std::unordered_map<Index, std::vector<bool>> reached_;
};

/// Makes each when it is first asked for.
class ControlFlows {
public:
  [[nodiscard]] const ControlFlow& of(const Function& function) const {
    return flows_.try_emplace(&function, function).first->second;
  }

private:
  mutable std::unordered_map<const Function*, ControlFlow> flows_;
};

} // namespace lockgap::scan
