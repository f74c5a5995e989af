#include "analyzer/engines/explore/search/happens_before.h"

#include <algorithm>
#include <utility>

namespace lockgap::explore {
namespace {

using Kind = Operation::Kind;

/// Calls `visit` with each aligned 8 bytes that it touches, and which of them.
template <typename Visit> void forEachGranule(const Footprint& footprint, Visit visit) {
  Address granule = footprint.address / 8;
  for (std::uint32_t bytes = footprint.bytes << footprint.address % 8; bytes != 0;
       bytes >>= 8U, ++granule) {
    if ((bytes & 0xffU) != 0)
      visit(granule, static_cast<std::uint8_t>(bytes));
  }
}

} // namespace

bool conflict(const Footprint& a, const Footprint& b) {
  const auto [low, high] = a.address <= b.address ? std::pair(a, b) : std::pair(b, a);
  const Address distance = high.address - low.address;
  return (a.writes || b.writes) && distance < widestAccess &&
         (low.bytes >> distance & high.bytes) != 0;
}

std::span<const EventId> HappensBefore::clockOf(EventId event) const {
  const size_t end = event + 1 < records_.size() ? records_[event + 1].clock : clocks_.size();
  return std::span(clocks_).subspan(records_[event].clock, end - records_[event].clock);
}

bool HappensBefore::isKnown(std::span<const EventId> clock, EventId event) const {
  const Actor actor = memory_.events()[event].actor;
  return actor < clock.size() && clock[actor] > event;
}

void HappensBefore::learn(EventId event) {
  if (event == noEvent || isKnown(clock_, event))
    return;
  const std::span<const EventId> clock = clockOf(event);
  for (size_t actor = 0; actor < clock.size(); ++actor)
    clock_[actor] = std::max(clock_[actor], clock[actor]);
}

/// Starts the step's clock with the events that precede it whatever the other threads do.
void HappensBefore::startClock(Actor actor, const Operation& operation, EventId issuedAfter) {
  actor_ = actor;
  position_ = records_.size();
  races_.clear();
  clock_.assign(memory_.actorCount(), 0);
  latest_.resize(memory_.actorCount(), noEvent);
  learn(latest_[actor]);
  if (memory_.isBuffer(actor)) {
    learn(issuedAfter);
    return;
  }
  const ThreadId thread = memory_.threadOf(actor);
  learn(memory_.startOf(thread));
  if (memory_.drains(operation)) {
    for (const Actor buffer : memory_.buffersOf(thread))
      learn(latest_[buffer]);
  }
}

void HappensBefore::findConflicts(const Event& event) {
  conflicts_.clear();
  const bool writes = event.footprint.writes;
  forEachGranule(event.footprint, [&](Address granule, std::uint8_t bytes) {
    for (std::uint32_t at = newestLinks_[granule]; at != 0 && bytes != 0;
         at = writes ? links_[at].previous : links_[at].previousWrite) {
      const Link& earlier = links_[at];
      if ((earlier.bytes & bytes) == 0 || (!writes && !earlier.writes))
        continue;
      if (earlier.writes)
        bytes &= ~earlier.bytes;
      if (writes || memory_.events()[earlier.event].thread != event.thread)
        conflicts_.push_back(earlier.event);
    }
  });
  std::ranges::sort(conflicts_, std::greater());
}

/// A lock cannot be taken just before the unlock that let it be, but it can before that holder's
/// lock. So look back for where the word would have let it pass.
void HappensBefore::findBlockingRaces(const Operation& operation) {
  for (std::uint32_t at = newestLinks_[operation.address / 8]; at != 0; at = links_[at].previous) {
    const Link& link = links_[at];
    const Event& earlier = memory_.events()[link.event];
    const Footprint word{operation.address, (1U << operation.size) - 1, true};
    if (!conflict(earlier.footprint, word))
      continue;
    const bool isOrdered = isKnown(clock_, link.event) || earlier.operation.kind != Kind::Sync;
    const bool couldPass = canPass(operation.sync, earlier.before.word(), operation.argument);
    const std::uint64_t seen = earlier.before.word();
    if (!isOrdered && couldPass &&
        (link.writes || wordAfter(operation.sync, seen, operation.argument) != seen))
      races_.push_back(link.event);
    if (link.writes && (isOrdered || couldPass))
      break;
  }
}

void HappensBefore::link(EventId event, const Footprint& footprint) {
  forEachGranule(footprint, [&](Address granule, std::uint8_t bytes) {
    std::uint32_t& newest = newestLinks_[granule];
    const std::uint32_t write = links_[newest].writes ? newest : links_[newest].previousWrite;
    links_.push_back({event, bytes, footprint.writes, newest, write, &newest});
    newest = links_.size() - 1;
  });
}

const std::vector<EventId>& HappensBefore::addLatest() {
  const Event& event = memory_.events().back();
  startClock(event.actor, event.operation, event.issuedAfter);
  const bool mayBlock =
      event.operation.kind == Kind::Sync && explore::mayBlock(event.operation.sync);
  if (mayBlock)
    findBlockingRaces(event.operation);
  findConflicts(event);
  for (const EventId earlier : conflicts_) {
    if (!mayBlock && !isKnown(clock_, earlier) && memory_.events()[earlier].thread != event.thread)
      races_.push_back(earlier);
    learn(earlier);
  }
  // It happens only when nothing else can.
  if (event.timedOut) {
    for (const EventId earlier : latest_)
      learn(earlier);
  }

  clock_[event.actor] = position_ + 1;
  records_.push_back(
      {clocks_.size(), links_.size(), std::exchange(latest_[event.actor], position_)});
  clocks_.insert(clocks_.end(), clock_.begin(), clock_.end());
  link(position_, event.footprint);
  // A load that was served from the buffer precedes whatever overwrites this store, though it does
  // not precede the store itself.
  for (const Forwarding& forwarding : memory_.forwardedByLatest())
    link(forwarding.load, forwarding.footprint);
  return races_;
}

const std::vector<EventId>& HappensBefore::racesOfBlocked(Actor actor) {
  startClock(actor, memory_.operationOf(actor), noEvent);
  findBlockingRaces(memory_.operationOf(actor));
  return races_;
}

const std::vector<Actor>& HappensBefore::beginnersOfReversal(EventId earlier) {
  beginners_.clear();
  firstEvents_.clear();
  const auto followsAny = [&](std::span<const EventId> clock) {
    return std::ranges::any_of(firstEvents_, [&](EventId first) { return isKnown(clock, first); });
  };
  const auto hasBegun = [&](Actor actor) {
    return std::ranges::any_of(
        firstEvents_, [&](EventId first) { return memory_.events()[first].actor == actor; });
  };
  for (EventId event = earlier + 1; event < position_; ++event) {
    const Actor actor = memory_.events()[event].actor;
    const std::span<const EventId> clock = clockOf(event);
    if (isKnown(clock, earlier) || hasBegun(actor))
      continue;
    if (!followsAny(clock))
      beginners_.push_back(actor);
    firstEvents_.push_back(event);
  }
  // A blocked step's clock lacks what it would read, so it is sure to begin only if it is alone.
  const bool isBlocked = position_ == records_.size();
  if (isBlocked ? firstEvents_.empty() : !followsAny(clock_))
    beginners_.push_back(actor_);
  return beginners_;
}

void HappensBefore::rollBack(size_t count) {
  for (; records_.size() > count; records_.pop_back()) {
    const Record& record = records_.back();
    latest_[memory_.events()[records_.size() - 1].actor] = record.previousOfActor;
    for (; links_.size() > record.links; links_.pop_back())
      *links_.back().newest = links_.back().previous;
    clocks_.resize(record.clock);
  }
}

} // namespace lockgap::explore
