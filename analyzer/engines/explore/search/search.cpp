#include "analyzer/engines/explore/search/search.h"

#include <algorithm>

namespace lockgap::explore {
namespace {

bool contains(const std::vector<Actor>& actors, Actor actor) {
  return std::ranges::find(actors, actor) != actors.end();
}

} // namespace

Search::Level& Search::levelAt(size_t depth) {
  if (levels_.size() <= depth + 1)
    levels_.resize(depth + 2);
  return levels_[depth];
}

bool Search::run() {
  do {
    if (!listener_.executionEnded(extend()))
      return !backtrack();
  } while (backtrack());
  return true;
}

/// Whether choosing `actor` takes the turn from a thread that could go on. `enabled_` must be
/// current. Under SC a store is part of its thread's turn; otherwise it lands at any time.
bool Search::preempts(const Level& level, Actor actor) const {
  const auto isTurnOfThread = [&](Actor any) {
    return !memory_.isBuffer(any) || memory_.model() == Model::Sc;
  };
  return isTurnOfThread(actor) && memory_.threadOf(actor) != level.running &&
         std::ranges::any_of(enabled_,
                             [&](Actor other) { return memory_.threadOf(other) == level.running; });
}

bool Search::isAllowed(const Level& level, Actor actor) const {
  return !limits_.preemptions || level.preemptions < *limits_.preemptions ||
         !preempts(level, actor);
}

/// Stores land at once and threads run on, so that the first failure found is a simple one.
std::optional<Actor> Search::choose(const Level& level) {
  std::optional<Actor> fallback;
  for (const Actor actor : enabled_) {
    if (contains(level.asleep, actor))
      continue;
    if (!preempts(level, actor))
      return actor;
    if (!isAllowed(level, actor))
      skippedPreemptions_ = true;
    else if (!fallback)
      fallback = actor;
  }
  return fallback;
}

Ending Search::extend() {
  while (memory_.events().size() < limits_.eventsInExecution) {
    Level& level = levelAt(memory_.events().size());
    memory_.listEnabled(enabled_);
    if (const std::optional<Actor> actor = choose(level)) {
      level.wanted.assign(1, *actor);
      level.tried = 1;
      take(*actor, false);
      continue;
    }

    memory_.listBlocked(blocked_);
    for (const Actor actor : blocked_) {
      for (const EventId earlier : order_.racesOfBlocked(actor))
        planReversal(earlier);
    }
    if (!enabled_.empty())
      return Ending::Redundant;
    std::erase_if(blocked_, [&](Actor actor) { return !memory_.operationOf(actor).hasTimeout; });
    if (blocked_.empty() || program_.isOver())
      return Ending::Whole;
    // Any of them may be the first to time out.
    level.wanted = blocked_;
    level.tried = 1;
    take(blocked_.front(), true);
  }
  return Ending::TooLong;
}

void Search::take(Actor actor, bool timesOut) {
  const size_t depth = memory_.events().size();
  const Level& level = levelAt(depth);
  Level& next = levels_[depth + 1];
  const bool isOwnTurn = !memory_.isBuffer(actor) || memory_.model() == Model::Sc;
  next.running = isOwnTurn ? memory_.threadOf(actor) : level.running;
  next.preemptions = level.preemptions + (preempts(level, actor) ? 1 : 0);
  next.asleep.clear();
  if (timesOut) {
    memory_.timeOut(actor);
  } else {
    footprints_.clear();
    for (const Actor sleeper : level.asleep)
      footprints_.push_back(memory_.footprintOf(sleeper));
    memory_.step(actor);
    const Event& event = memory_.events().back();
    for (size_t i = 0; i < footprints_.size(); ++i) {
      if (memory_.threadOf(level.asleep[i]) == event.thread ||
          !conflict(footprints_[i], event.footprint))
        next.asleep.push_back(level.asleep[i]);
    }
  }
  for (const EventId earlier : order_.addLatest()) {
    listener_.raced(memory_.events()[earlier], memory_.events().back());
    planReversal(earlier);
  }
}

void Search::planReversal(EventId earlier) {
  if (memory_.events()[earlier].timedOut)
    return;
  Level& level = levels_[earlier];
  const std::vector<Actor>& beginners = order_.beginnersOfReversal(earlier);
  const bool isPlanned = std::ranges::any_of(beginners, [&](Actor actor) {
    return contains(level.wanted, actor) || contains(level.asleep, actor);
  });
  // Any beginner reverses the race. The earliest leads to the fewest redundant executions.
  if (!isPlanned)
    level.wanted.push_back(beginners.front());
}

bool Search::backtrack() {
  for (size_t depth = memory_.events().size(); depth-- > 0;) {
    Level& level = levels_[depth];
    if (level.tried == level.wanted.size())
      continue;
    const bool timesOut = memory_.events()[depth].timedOut;
    level.asleep.push_back(memory_.events()[depth].actor);
    order_.rollBack(depth);
    memory_.rollBack(depth);
    memory_.listEnabled(enabled_);
    while (level.tried < level.wanted.size()) {
      const Actor actor = level.wanted[level.tried++];
      if (isAllowed(level, actor)) {
        take(actor, timesOut);
        return true;
      }
      skippedPreemptions_ = true;
    }
  }
  return false;
}

} // namespace lockgap::explore
