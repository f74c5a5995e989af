#include "analyzer/engines/explore/search/search.h"

#include "analyzer/engines/explore/search/membarrier.h"

#include <algorithm>

namespace lockgap::explore {

Search::Level& Search::levelAt(size_t depth) {
  if (levels_.size() <= depth + 1)
    levels_.resize(depth + 2);
  return levels_[depth];
}

bool Search::takeNext() {
  leaf_ = tree_.advance(leaf_);
  return leaf_ != nullptr;
}

void Search::rollBackToFork() {
  path_.clear();
  for (Node* node = leaf_; node->parent != nullptr; node = node->parent)
    path_.push_back(node);
  std::ranges::reverse(path_);
  // The nodes of the last execution may have been freed and used again, so their moves are
  // compared.
  size_t common = 0;
  for (; common < std::min(nodes_, path_.size()) && path_[common]->move.isSameTurn(moves_[common]);
       ++common)
    levels_[common].node = path_[common];
  order_.rollBack(common);
  memory_.rollBack(common);
  moves_.resize(common);
  nodes_ = common;
  fork_ = std::min<EventId>(fork_, common);
}

Ending Search::run() {
  rollBackToFork();
  for (Node* node : std::span(path_).subspan(nodes_)) {
    if (!follow(node))
      return Ending::Diverged;
  }
  const Ending ending = extend();
  shown_ = std::min(shown_, order_.conclude());
  return honoursMembarriers(memory_.events(), order_) ? ending : Ending::Impossible;
}

bool Search::follow(Node* node) {
  const Move& move = node->move;
  const std::optional<Actor> actor = memory_.actorAt(move.thread, move.isFlush, move.address);
  const bool timesOut = move.kind == Move::Kind::TimeOut;
  if (!actor || (timesOut ? !memory_.operationOf(*actor).hasTimeout : !memory_.isEnabled(*actor)))
    return false;

  Level& level = levelAt(moves_.size());
  level.node = node;
  level.asleep.erase(level.asleep.begin() + level.inherited, level.asleep.end());
  for (const Node* left = node->parent->child; left != node; left = left->sibling) {
    Move done = left->move;
    if (!done.isFlush)
      done.store = memory_.storeForwardedTo(done.thread);
    else if (!isOptimal())
      done.kind = Move::Kind::Update;
    level.asleep.emplace_back(done);
  }
  if (options_.preemptions)
    noteWhoCanGoOn(level);
  take(*actor, move.choice, timesOut);
  ++nodes_;
  // Others count on all beneath a leaf being explored. Usually nothing is asleep there anyway.
  if (node->isLeaf && isOptimal()) {
    levels_[nodes_].asleep.clear();
    levels_[nodes_].inherited = 0;
  }
  return !isOptimal() || coincide(moves_.back(), move);
}

void Search::noteWhoCanGoOn(Level& level) {
  memory_.listEnabled(enabled_);
  level.canGoOn = std::ranges::any_of(
      enabled_, [&](Actor actor) { return memory_.threadOf(actor) == level.running; });
}

/// Whether it takes the turn from a thread that could go on. Under SC a store is part of its
/// thread's turn; otherwise it lands at any time.
bool Search::preempts(const Level& level, ThreadId thread, bool isFlush) const {
  return (!isFlush || memory_.model() == Model::Sc) && thread != level.running && level.canGoOn;
}

bool Search::isAllowed(const Level& level, ThreadId thread, bool isFlush) const {
  return !options_.preemptions || level.preemptions < *options_.preemptions ||
         !preempts(level, thread, isFlush);
}

/// Stores land at once and threads run on, so that the first failure found is a simple one.
std::optional<Search::Turn> Search::choose(const Level& level) {
  std::optional<Turn> fallback;
  for (const Actor actor : enabled_) {
    const Operation& operation = memory_.operationOf(actor);
    Move move{.address = operation.address,
              .thread = static_cast<std::uint8_t>(memory_.threadOf(actor)),
              .isFlush = memory_.isBuffer(actor)};
    move.choice = operation.kind == Operation::Kind::Choice && level.hasAsleep(move);
    if (level.hasAsleep(move))
      continue;
    if (!preempts(level, move.thread, move.isFlush))
      return Turn{actor, move.choice};
    if (!isAllowed(level, move.thread, move.isFlush))
      tree_.tally().skippedPreemptions = true;
    else if (!fallback)
      fallback = {actor, move.choice};
  }
  return fallback;
}

Ending Search::extend() {
  while (moves_.size() < options_.eventsInExecution) {
    Level& level = levelAt(moves_.size());
    level.asleep.erase(level.asleep.begin() + level.inherited, level.asleep.end());
    noteWhoCanGoOn(level);
    if (const std::optional<Turn> turn = choose(level)) {
      take(turn->actor, turn->choice, false);
      continue;
    }
    if (!enabled_.empty())
      return Ending::Redundant;
    const std::vector<Actor> waiting = thoseWithTimeouts();
    if (waiting.empty() || program_.isOver())
      return Ending::Whole;
    take(waiting.front(), false, true);
  }
  return Ending::TooLong;
}

std::vector<Actor> Search::thoseWithTimeouts() const {
  std::vector<Actor> actors;
  memory_.listBlocked(actors);
  std::erase_if(actors, [&](Actor actor) { return !memory_.operationOf(actor).hasTimeout; });
  return actors;
}

void Search::take(Actor actor, bool choice, bool timesOut) {
  Level& level = levelAt(moves_.size());
  Level& next = levels_[moves_.size() + 1];
  const std::uint32_t forwarded =
      memory_.isBuffer(actor) ? 0 : memory_.storeForwardedTo(memory_.threadOf(actor));
  level.timeouts.clear();
  if (timesOut) {
    for (const Actor other : thoseWithTimeouts()) {
      const Operation& operation = memory_.operationOf(other);
      level.timeouts.push_back({.address = operation.address,
                                .size = operation.size,
                                .thread = static_cast<std::uint8_t>(memory_.threadOf(other)),
                                .kind = Move::Kind::TimeOut});
    }
    memory_.timeOut(actor);
  } else {
    memory_.step(actor, choice);
  }
  order_.addLatest();

  Move& move = moves_.emplace_back(Move::of(memory_.events().back()));
  move.wasForwarded = !memory_.forwardedByLatest().empty();
  move.store = move.isFlush ? move.store : forwarded;
  next.running = !move.isFlush || memory_.model() == Model::Sc ? move.thread : level.running;
  next.preemptions = level.preemptions + (preempts(level, move.thread, move.isFlush) ? 1 : 0);
  next.asleep.clear();
  for (Sleeper sleeper : level.asleep) {
    if (sleeper.pass(move) == Sleeper::Fate::Sleeps)
      next.asleep.push_back(sleeper);
  }
  next.inherited = std::ssize(next.asleep);
}

Search::Node* Search::nodeAt(EventId event) {
  for (; nodes_ <= event; ++nodes_) {
    Node* parent = nodes_ == path_.size() ? leaf_ : levels_[nodes_ - 1].node;
    levels_[nodes_].node = tree_.addOwn(parent, moves_[nodes_]);
  }
  return levels_[event].node;
}

void Search::planSequence(EventId earlier, std::vector<Move>& sequence) {
  if (std::ranges::none_of(levels_[earlier].asleep,
                           [&](const Sleeper& sleeper) { return sleeper.outlasts(sequence); }))
    tree_.plan(nodeAt(earlier), sequence);
}

void Search::planOneOf(EventId earlier, std::vector<Move> moves) {
  const Level& level = levels_[earlier];
  if (std::ranges::any_of(moves, [&](const Move& move) { return level.hasAsleep(move); }))
    return;
  std::erase_if(moves,
                [&](const Move& move) { return !isAllowed(level, move.thread, move.isFlush); });
  // Any would do. The earliest leads to the fewest redundant executions.
  if (moves.empty())
    tree_.tally().skippedPreemptions = true;
  else
    tree_.planOneOf(nodeAt(earlier), moves);
}

void Search::planAlternatives() {
  const std::vector<Event>& events = memory_.events();
  // A wakeup sequence takes in all that is independent, so an old race may call for a new one.
  const EventId first = isOptimal() ? 0 : fork_;
  for (EventId event = first; event < events.size(); ++event) {
    if (events[event].operation.kind == Operation::Kind::Choice) {
      std::vector<Move>& sequence = reversal_.wakeupSequence(event);
      isOptimal() ? planSequence(event, sequence) : planOneOf(event, {sequence.back()});
    }
    // Any of them may be the first to time out.
    for (const Move& timeout : levels_[event].timeouts)
      tree_.planOneOf(nodeAt(event), {&timeout, 1});
  }
  for (const Race& race : order_.races()) {
    if (race.later < first || events[race.earlier].timedOut)
      continue;
    if (isOptimal())
      reversal_.forEachWakeupSequence(race, [this](EventId fork, std::vector<Move>& sequence) {
        planSequence(fork, sequence);
      });
    else
      planOneOf(race.earlier, reversal_.beginners(race));
  }
  fork_ = events.size();
}

} // namespace lockgap::explore
