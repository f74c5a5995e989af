#pragma once

#include "analyzer/engines/scan/entries.h"
#include "analyzer/engines/scan/flow/behaviours.h"
#include "analyzer/engines/scan/key_fields.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace lockgap::scan {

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

/// How a function is called. Call paths that agree on this are one.
struct Context {
  FunctionId function = 0;
  /// The first of the entries that are like the one that the path started from.
  Index entry = 0;
  PhaseId phase = 0;
  LocksetId locks = 0;
  std::vector<Passed> arguments;

  auto operator<=>(const Context&) const = default;
};

/// An access to shared memory in one context.
struct Touch {
  Index step = 0;
  Text field = 0;
  /// The member of another struct that the field's own is, if that was seen.
  Text enclosing = 0;
  LocksetId locks = 0;
  PhaseId phase = 0;
};

/// A step that takes a lock, or one that makes a call which is not followed while locks are held.
struct Section {
  Index step = 0;
  /// 0 for a call.
  Text lock = 0;
  LocksetId held = 0;
};

/// A function in one context.
struct Node {
  const Context* context = nullptr;
  std::vector<Touch> touches;
  /// Each with its step.
  std::vector<std::pair<Index, NodeId>> calls;
  /// The steps that take or release a lock, themselves or in a callee.
  std::vector<std::pair<Index, Text>> lockChanges;
  /// Those locks, sorted.
  std::vector<Text> changedLocks;
  std::vector<Section> sections;

  /// The entries that lead here, ascending. Each makes one calling context.
  std::vector<Index> entries;
  /// The nodes that call it, with their steps: first the one on the best path from an entry.
  std::vector<std::pair<NodeId, Index>> callers;
  /// The entry of that path.
  Index bestEntry = 0;
  std::uint32_t depth = 0;

  [[nodiscard]] bool changes(Text lock) const {
    return std::ranges::binary_search(changedLocks, lock);
  }
};

/// docs/scan.md states these.
struct Budget {
  /// Beyond this many contexts of one function, constant arguments and the members that an object
  /// is are no longer told apart, and a context has to have or lack a lock that is new.
  unsigned detailedContexts = 48;
  unsigned contexts = 8192;
};

/// Every function in every context that an entry leads to. Each is its behaviour, with what the
/// caller holds and passes filled in.
class Contexts {
public:
  Contexts(Program& program, Budget budget, Follow follow = Follow::KeyFields);

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Behaviours& behaviours() const { return behaviours_; }
  [[nodiscard]] const Locksets& locksets() const { return behaviours_.locksets; }
  [[nodiscard]] const Phase& phase(PhaseId id) const { return behaviours_.phases[id]; }
  [[nodiscard]] const std::deque<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Node& node(NodeId id) const { return nodes_[id]; }
  [[nodiscard]] const Function& functionOf(NodeId id) const {
    return program_.function(nodes_[id].context->function);
  }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  /// Where the best path to it starts.
  [[nodiscard]] const Entry& entryOf(NodeId id) const { return entries_[nodes_[id].bestEntry]; }
  [[nodiscard]] bool isEverCalledWith(FunctionId function, Text lock) const {
    return calledWith_[function].contains(lock);
  }
  [[nodiscard]] bool hasSeveralEntries(FunctionId function) const;
  /// Whether an entry returns with it held, so that its caller can call others under it.
  [[nodiscard]] bool isLeftHeld(Text lock) const { return leftHeld_.contains(lock); }
  /// Whether that step of the node has the lock, as far as names tell.
  [[nodiscard]] bool holdsAt(NodeId id, Index step, Text lock) const;

  /// Functions that were left out in some contexts.
  [[nodiscard]] const std::set<FunctionId>& overBudget() const { return overBudget_; }
  /// Calls whose context was like those that their function had enough of.
  [[nodiscard]] unsigned leftOut() const { return leftOut_; }

private:
  class Filling;

  void start(Index entry);
  [[nodiscard]] bool addsNothing(const Context& context) const;
  bool blur(Context& context) const;
  NodeId nodeFor(Context context);
  void followCalls();
  void spread(Index entry, NodeId root);

  Program& program_;
  Budget budget_;
  KeyFields keyFields_;
  Behaviours behaviours_;
  std::vector<Entry> entries_;
  /// By what the entries that are alike have in common.
  std::map<decltype(Entry().likeness()), Index> firstEntries_;
  /// For each entry.
  std::vector<NodeId> roots_;
  std::deque<Node> nodes_;
  /// The nodes before this one have their touches and their calls.
  NodeId filled_ = 0;
  std::vector<std::map<Context, NodeId>> known_;
  /// For each function.
  std::vector<std::unordered_set<Text>> calledWith_;
  std::set<Text> leftHeld_;
  std::set<FunctionId> overBudget_;
  unsigned leftOut_ = 0;
};

} // namespace lockgap::scan
