#pragma once

#include "analyzer/engines/explore/search/move.h"

#include <atomic>
#include <functional>

namespace lockgap::explore {

/// The executions that are planned, and those under way, as a tree of moves. It lies in memory that
/// forked processes share. Each takes one leaf at a time, runs the moves that lead there and then
/// any to the end, and adds what the races of that execution call for, always to its right.
///
/// A part is freed once it and all to its left is done, for then nothing can be added to it. So the
/// tree is read without its lock.
class WakeupTree {
public:
  struct Node {
    enum class State : std::uint8_t { Inner, Waiting, WaitingForLeader, Running, Closed };

    Move move;
    Node* parent = nullptr;
    std::atomic<Node*> child = nullptr;
    std::atomic<Node*> sibling = nullptr;
    /// How many leaves it had, once it is closed.
    float leaves = 0;
    State state = State::Inner;
    /// A wakeup sequence ends here. Every way on from here gets explored, without guidance.
    bool isLeaf = false;
    /// False if it is known that no leaf beneath it waits.
    bool mayHaveWork = false;
  };
  /// What all processes have done.
  struct Tally {
    std::atomic<std::uint64_t> executions = 0;
    std::atomic<std::uint64_t> redundant = 0;
    std::atomic<bool> skippedPreemptions = false;
    std::atomic<bool> isStopped = false;
  };

  WakeupTree();
  ~WakeupTree();
  WakeupTree(const WakeupTree&) = delete;
  WakeupTree& operator=(const WakeupTree&) = delete;

  [[nodiscard]] Tally& tally() const;
  /// To be called in a forked process. The one that made the tree is the leader.
  void becomeHelper() { isLeader_ = false; }
  /// Called now and then while the lock is not to be had. It may throw.
  void whileWaiting(std::function<void()> check) { check_ = std::move(check); }

  /// Marks a leaf as done, if one is given, and takes the next. Nothing if none waits just now.
  Node* advance(Node* done);
  void leaveToLeader(Node* leaf);
  [[nodiscard]] bool isFinished() const;
  [[nodiscard]] bool isFull() const;
  /// How many leaves there may be in the end, if what is planned is like what is done.
  [[nodiscard]] double estimateLeaves();

  /// Gives a node on the caller's own path, which has no child yet, the move that it made there.
  Node* addOwn(Node* parent, const Move& move);
  /// Sees to it that the moves, or as good as them, are made in place of `own`. It uses them up.
  void plan(Node* own, std::vector<Move>& sequence);
  /// The same for any one of these moves.
  void planOneOf(Node* own, std::span<const Move> moves);

private:
  struct Shared;
  class Lock;

  Node* allocate(Node* parent, const Move& move);
  void addBranch(std::atomic<Node*>& end, Node* parent, std::span<const Move> moves);
  Node* takeWaiting(Node* near);
  void closeWhatIsDone();

  Shared* shared_;
  bool isLeader_ = true;
  unsigned taken_ = 0;
  std::function<void()> check_ = [] {};
};

} // namespace lockgap::explore
