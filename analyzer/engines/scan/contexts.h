#pragma once

#include "analyzer/engines/scan/entries.h"
#include "analyzer/engines/scan/key_fields.h"
#include "analyzer/engines/scan/path_facts.h"

#include <algorithm>
#include <set>

namespace lockgap::scan {

using knowledge::Activities;
using NodeId = std::uint32_t;
inline constexpr NodeId noNode = ~NodeId{0};

/// What a function is told about one argument.
struct Passed {
  std::uint8_t position = 0;
  /// It leads to the stack, or to an object that nobody else can reach yet.
  bool isPrivate = false;
  /// The field whose address it is.
  Text name = 0;
  FunctionId function = noFunction;
  Known number;

  auto operator<=>(const Passed&) const = default;
};

/// All that a function's behaviour depends on. Call paths that agree on it are analysed once.
struct Situation {
  FunctionId function = 0;
  LocksetId locks = 0;
  /// What kind of callback the path started from, and which kinds may be running beside it.
  Activities activity = 0;
  Activities running = 0;
  Caller caller = Caller::Known;
  bool removes = false;
  std::vector<Passed> arguments;

  auto operator<=>(const Situation&) const = default;
};

/// An access to shared memory in one situation.
struct Touch {
  Index step = 0;
  Text field = 0;
  Text home = 0;
  LocksetId locks = 0;
  Activities running = 0;
};

/// A step that takes a lock, or one that makes a call which is not followed while locks are held.
struct Section {
  Index step = 0;
  /// 0 for a call.
  Text lock = 0;
  LocksetId held = 0;

  auto operator<=>(const Section&) const = default;
};

struct Exit {
  LocksetId locks = 0;
  Activities running = 0;
  Known result;
};

/// A function in one situation.
struct Node {
  const Situation* situation = nullptr;
  std::vector<Touch> touches;
  /// Each with its step.
  std::vector<std::pair<Index, NodeId>> calls;
  /// The steps that take or release a lock, themselves or in a callee.
  std::vector<std::pair<Index, Text>> lockChanges;
  std::vector<Section> sections;
  /// Locks that it or a callee released, or asserted, without holding them.
  std::set<Text> expected;
  std::vector<Exit> exits;
  bool returnsPrivate = false;
  bool isFinished = false;

  /// The entries that lead here, ascending. Each makes one calling context.
  std::vector<Index> entries;
  /// The nodes that call it, with their steps: first the one on the best path from an entry.
  std::vector<std::pair<NodeId, Index>> callers;
  /// The entry of that path.
  Index bestEntry = 0;
  std::uint32_t depth = 0;

  [[nodiscard]] bool changes(Text lock) const {
    return std::ranges::count(lockChanges, lock, &std::pair<Index, Text>::second) != 0;
  }
};

/// docs/scan.md states these.
struct Budget {
  /// Beyond this many situations of one function, constant arguments are no longer told apart.
  unsigned detailedSituations = 48;
  unsigned situations = 8192;
  unsigned callDepth = 256;
};

/// Every function in every situation that an entry leads to.
class Contexts {
public:
  Contexts(Program& program, Budget budget, Follow follow = Follow::KeyFields);

  /// Analyses it if need be. noNode if that is over the budget. A recursive call gets the node
  /// that is under way, which is not finished.
  NodeId nodeFor(Situation situation);

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] Locksets& locksets() { return locksets_; }
  [[nodiscard]] const Locksets& locksets() const { return locksets_; }
  [[nodiscard]] const std::deque<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Node& node(NodeId id) const { return nodes_[id]; }
  [[nodiscard]] const Function& functionOf(NodeId id) const {
    return program_.function(nodes_[id].situation->function);
  }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] bool isEverCalledWith(FunctionId function, Text lock) const;
  /// Whether an entry returns with it held, so that its caller can call others under it.
  [[nodiscard]] bool isLeftHeld(Text lock) const { return leftHeld_.contains(lock); }
  [[nodiscard]] const KeyFields& keyFields() const { return keyFields_; }

  /// Functions that were left out in some situations.
  [[nodiscard]] const std::set<FunctionId>& overBudget() const { return overBudget_; }
  [[nodiscard]] const std::set<FunctionId>& recursive() const { return recursive_; }

private:
  NodeId start(const Entry& entry);
  void noteLocksLeftHeld(NodeId root);
  void spread(Index entry, NodeId root);
  void choosePaths(const std::vector<NodeId>& roots);

  Program& program_;
  Budget budget_;
  KeyFields keyFields_;
  Locksets locksets_;
  std::vector<Entry> entries_;
  std::deque<Node> nodes_;
  std::vector<std::map<Situation, NodeId>> known_;
  std::set<Text> leftHeld_;
  std::set<FunctionId> overBudget_;
  std::set<FunctionId> recursive_;
  /// For each function on the path being analysed, its node.
  std::vector<NodeId> active_;
  unsigned depth_ = 0;
};

} // namespace lockgap::scan
