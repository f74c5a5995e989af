#include "analyzer/engines/explore/search/wakeup_tree.h"

#include <algorithm>
#include <immintrin.h>
#include <new>
#include <sched.h>
#include <sys/mman.h>
#include <utility>

namespace lockgap::explore {
namespace {

using Node = WakeupTree::Node;

constexpr size_t treeBytes = size_t{4} << 30U;
/// What the executions under way may still add once the tree is called full.
constexpr size_t spareTreeBytes = size_t{1} << 30U;

/// A process stays near its last leaf, as then little is run again. After so many it goes back to
/// the leftmost, so that what is done can be freed.
constexpr unsigned leavesInARow = 1024;

bool isWaiting(const Node& node) {
  return node.state == Node::State::Waiting;
}

Node* firstOpenChild(const Node& node) {
  Node* child = node.child;
  while (child != nullptr && child->state == Node::State::Closed)
    child = child->sibling;
  return child;
}

/// Takes the move out of the sequence, if it is there, for it has been made before them all.
void consume(std::span<Move>& sequence, const Move& made) {
  const auto own =
      std::ranges::find_if(sequence, [&](const Move& move) { return move.hasActorOf(made); });
  const bool isThere = own != sequence.end();
  if (own != sequence.begin()) {
    for (Move& move : sequence)
      move.follow(made);
  }
  if (isThere) {
    std::shift_right(sequence.begin(), own + 1, 1);
    sequence = sequence.subspan(1);
  }
}

} // namespace

struct WakeupTree::Shared {
  alignas(64) Tally tally;
  alignas(64) std::atomic<bool> isLocked = false;
  /// All to the left of it is closed.
  Node* frontier = &root;
  Node* freed = nullptr;
  std::atomic<size_t> allocated = 0;
  /// A chain by their `child`, which a waiting leaf has no use for.
  Node* forLeader = nullptr;
  alignas(64) std::atomic<bool> isFinished = false;
  Node root{.state = Node::State::Waiting, .isLeaf = true, .mayHaveWork = true};
};

/// It is held for so short a time that sleeping would cost more than spinning.
class WakeupTree::Lock {
public:
  explicit Lock(WakeupTree& tree) : isLocked_(tree.shared_->isLocked) {
    constexpr unsigned spinsBeforeYielding = 200;
    for (unsigned spins = 0; isLocked_.load(std::memory_order_relaxed) || isLocked_.exchange(true);
         ++spins) {
      _mm_pause();
      if (spins > spinsBeforeYielding) {
        tree.check_();
        sched_yield();
      }
    }
  }
  ~Lock() { isLocked_.store(false, std::memory_order_release); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

private:
  std::atomic<bool>& isLocked_;
};

WakeupTree::WakeupTree() {
  void* memory = mmap(nullptr, treeBytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    throw std::bad_alloc();
  shared_ = new (memory) Shared;
}

WakeupTree::~WakeupTree() {
  munmap(shared_, treeBytes);
}

WakeupTree::Tally& WakeupTree::tally() const {
  return shared_->tally;
}

bool WakeupTree::isFinished() const {
  return shared_->isFinished;
}

bool WakeupTree::isFull() const {
  return shared_->allocated * sizeof(Node) > treeBytes - spareTreeBytes;
}

Node* WakeupTree::allocate(Node* parent, const Move& move) {
  Node* node = shared_->freed;
  if (node != nullptr) {
    shared_->freed = node->parent;
  } else {
    if (sizeof(Shared) + (shared_->allocated + 1) * sizeof(Node) > treeBytes)
      throw std::bad_alloc();
    node = reinterpret_cast<Node*>(shared_ + 1) + shared_->allocated++;
  }
  return new (node) Node{move, parent};
}

Node* WakeupTree::addOwn(Node* parent, const Move& move) {
  const Lock lock(*this);
  Node* node = allocate(parent, move);
  parent->child.store(node, std::memory_order_release);
  return node;
}

void WakeupTree::addBranch(std::atomic<Node*>& end, Node* parent, std::span<const Move> moves) {
  Node* first = allocate(parent, moves.front());
  Node* last = first;
  for (const Move& move : moves.subspan(1)) {
    Node* next = allocate(last, move);
    last->child.store(next, std::memory_order_relaxed);
    last = next;
  }
  last->isLeaf = true;
  last->state = Node::State::Waiting;
  for (Node* node = last; node != nullptr && !node->mayHaveWork; node = node->parent)
    node->mayHaveWork = true;
  end.store(first, std::memory_order_release);
}

void WakeupTree::plan(Node* own, std::vector<Move>& sequence) {
  std::span<Move> rest = sequence;
  Node* parent = own->parent;
  for (std::atomic<Node*>* next = &own->sibling; !rest.empty();) {
    Node* node = next->load(std::memory_order_acquire);
    if (node == nullptr) {
      const Lock lock(*this);
      if (*next == nullptr)
        return addBranch(*next, parent, rest);
    } else if (!Sleeper(node->move).outlasts(rest)) {
      next = &node->sibling;
    } else if (node->isLeaf) {
      return;
    } else {
      consume(rest, node->move);
      parent = node;
      next = &node->child;
    }
  }
}

void WakeupTree::planOneOf(Node* own, std::span<const Move> moves) {
  const Lock lock(*this);
  std::atomic<Node*>* next = &own->parent->child;
  for (Node* node = *next; node != nullptr; next = &node->sibling, node = *next) {
    if (std::ranges::any_of(moves, [&](const Move& move) { return move.isSameTurn(node->move); }))
      return;
  }
  addBranch(*next, own->parent, moves.first(1));
}

/// The leftmost beneath the nearest node above `near` that has one.
Node* WakeupTree::takeWaiting(Node* near) {
  for (Node* node = near; node != nullptr;) {
    if (isWaiting(*node))
      return node;
    Node* child = node->mayHaveWork ? node->child.load() : nullptr;
    while (child != nullptr && !child->mayHaveWork)
      child = child->sibling;
    if (child == nullptr && node->mayHaveWork)
      node->mayHaveWork = false;
    node = child != nullptr ? child : node->parent;
  }
  return nullptr;
}

void WakeupTree::closeWhatIsDone() {
  Node*& node = shared_->frontier;
  while (node->state == Node::State::Inner) {
    if (Node* open = firstOpenChild(*node)) {
      node = open;
      continue;
    }
    node->leaves = node->isLeaf ? 1 : 0;
    for (Node* child = node->child; child != nullptr; child = child->sibling) {
      node->leaves += child->leaves;
      child->parent = std::exchange(shared_->freed, child);
    }
    node->state = Node::State::Closed;
    node->mayHaveWork = false;
    if (node->parent == nullptr)
      shared_->isFinished = true;
    else
      node = node->parent;
  }
}

Node* WakeupTree::advance(Node* done) {
  const Lock lock(*this);
  if (done != nullptr)
    done->state = Node::State::Inner;
  Node* leaf = isLeader_ ? shared_->forLeader : nullptr;
  if (leaf != nullptr)
    shared_->forLeader = leaf->child.exchange(nullptr);
  else
    leaf = takeWaiting(done != nullptr && ++taken_ % leavesInARow != 0 ? done : shared_->frontier);
  if (leaf != nullptr) {
    leaf->state = Node::State::Running;
    leaf->mayHaveWork = false;
  }
  closeWhatIsDone();
  return leaf;
}

void WakeupTree::leaveToLeader(Node* leaf) {
  const Lock lock(*this);
  leaf->state = Node::State::WaitingForLeader;
  leaf->child = std::exchange(shared_->forLeader, leaf);
}

/// A branch that is yet to come is taken to be as large as the one under way is, beneath the depth
/// at which that branch is left to itself.
double WakeupTree::estimateLeaves() {
  const Lock lock(*this);
  // From the frontier up.
  std::vector<double> sizes{1};
  for (const Node* node = shared_->frontier; node->parent != nullptr; node = node->parent) {
    double leaves = sizes.back() + (node->parent->isLeaf ? 1 : 0);
    for (const Node* child = node->parent->child; child != nullptr; child = child->sibling) {
      if (child == node || child->state == Node::State::Closed) {
        leaves += child->leaves;
        continue;
      }
      size_t height = sizes.size() - 1;
      for (const Node* below = child; !below->isLeaf && below->child != nullptr && height > 0;
           below = below->child)
        --height;
      leaves += sizes[height];
    }
    sizes.push_back(leaves);
  }
  return sizes.back();
}

} // namespace lockgap::explore
