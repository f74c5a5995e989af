#include "analyzer/engines/explore/search/happens_before.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace lockgap::explore {

void HappensBefore::link(EventId event, const Footprint& footprint) {
  Address granule = footprint.address / 8;
  for (std::uint32_t bytes = footprint.bytes << footprint.address % 8; bytes != 0;
       bytes >>= 8U, ++granule) {
    if ((bytes & 0xffU) == 0)
      continue;
    std::uint32_t& newest = newestLinks_[granule];
    const std::uint32_t write = links_[newest].writes ? newest : links_[newest].previousWrite;
    links_.push_back(
        {event, static_cast<std::uint8_t>(bytes), footprint.writes, newest, write, &newest});
    newest = links_.size() - 1;
  }
}

std::span<const HappensBefore::Link> HappensBefore::linksOf(EventId event) const {
  const std::span rest = std::span(links_).subspan(records_[event].links);
  return {rest.begin(),
          std::ranges::find_if(rest, [&](const Link& link) { return link.event != event; })};
}

void HappensBefore::noteRead(const ReadFrom& read) {
  if (equivalence_ == Equivalence::Conflicts || !events_[read.store].isPlainStore())
    return;
  reads_.push_back(read);
  if (records_[read.store].observers++ == 0)
    ordered_ = std::min(ordered_, read.store);
}

void HappensBefore::addLatest() {
  const EventId id = records_.size();
  const Event& event = events_[id];
  latest_.resize(memory_.actorCount(), noEvent);
  records_.push_back({.links = static_cast<std::uint32_t>(links_.size()),
                      .reads = static_cast<std::uint32_t>(reads_.size()),
                      .previousOfActor = std::exchange(latest_[event.actor], id)});
  link(id, event.footprint);
  for (const Link& own : event.isFlush() ? std::span<const Link>() : linksOf(id)) {
    std::uint8_t bytes = own.bytes;
    for (std::uint32_t at = own.previousWrite; at != 0 && bytes != 0;
         at = links_[at].previousWrite) {
      const Link& write = links_[at];
      if ((write.bytes & bytes) != 0)
        noteRead({id, write.event,
                  std::popcount<unsigned>(write.bytes & bytes) == event.operation.size});
      bytes &= ~write.bytes;
    }
  }
  // A load that was served from the buffer precedes whatever overwrites this store, though it does
  // not precede the store itself.
  for (const Forwarding& forwarding : memory_.forwardedByLatest()) {
    link(forwarding.load, forwarding.footprint);
    noteRead(
        {forwarding.load, id,
         std::popcount(forwarding.footprint.bytes) == events_[forwarding.load].operation.size});
  }
}

void HappensBefore::rollBack(size_t count) {
  for (; records_.size() > count; records_.pop_back()) {
    const Record& record = records_.back();
    const EventId id = records_.size() - 1;
    latest_[events_[id].actor] = record.previousOfActor;
    for (; links_.size() > record.links; links_.pop_back())
      *links_.back().newest = links_.back().previous;
    for (; reads_.size() > record.reads; reads_.pop_back()) {
      if (--records_[reads_.back().store].observers == 0)
        ordered_ = std::min(ordered_, reads_.back().store);
    }
    ordered_ = std::min(ordered_, id);
  }
}

void HappensBefore::learn(EventId event) {
  if (event == noEvent || isKnown(event))
    return;
  const EventId* clock = &clocks_[event * width_];
  for (size_t actor = 0; actor < width_; ++actor)
    clock_[actor] = std::max(clock_[actor], clock[actor]);
}

/// Starts the step's clock with the events that precede it whatever the other threads do.
void HappensBefore::startClock(EventId position, Actor actor, const Operation& operation,
                               EventId previous) {
  clock_ = std::span(clocks_).subspan(position * width_, width_);
  if (previous == noEvent)
    std::ranges::fill(clock_, 0);
  else
    std::copy_n(&clocks_[previous * width_], width_, clock_.begin());
  if (memory_.isBuffer(actor)) {
    learn(events_[position].issuedAfter);
    if (operation.storeFences != 0)
      learnFencedStores(position);
    return;
  }
  const ThreadId thread = memory_.threadOf(actor);
  learn(memory_.startOf(thread));
  if (memory_.drains(operation)) {
    for (const Actor buffer : memory_.buffersOf(thread))
      learn(latestBefore_[buffer]);
  }
}

void HappensBefore::learnFencedStores(EventId store) {
  for (EventId id = store; id-- > 0;) {
    const Event& other = events_[id];
    if (other.thread != events_[store].thread)
      continue;
    if (!other.isFlush() && memory_.drains(other.operation))
      return;
    if (other.isFlush() && other.operation.storeFences != events_[store].operation.storeFences)
      learn(id);
  }
}

bool HappensBefore::commutes(EventId store) const {
  return equivalence_ == Equivalence::Observed && events_[store].isPlainStore() &&
         !isObserved(store);
}

void HappensBefore::findConflicts(EventId id) {
  conflicts_.clear();
  commuting_.clear();
  const Event& event = events_[id];
  const bool writes = event.footprint.writes;
  for (const Link& own : linksOf(id)) {
    std::uint8_t bytes = own.bytes;
    for (std::uint32_t at = writes ? own.previous : own.previousWrite; at != 0 && bytes != 0;
         at = writes ? links_[at].previous : links_[at].previousWrite) {
      const Link& link = links_[at];
      if ((link.bytes & bytes) == 0)
        continue;
      const Event& earlier = events_[link.event];
      const bool isOwn = earlier.thread == event.thread;
      const bool isAlike =
          commutes(id) && commutes(link.event) && coincide(earlier.operation, event.operation);
      if (isAlike && !isOwn)
        commuting_.push_back(link.event);
      else if (writes || !isOwn)
        conflicts_.push_back(link.event);
      // What lies before a store that nobody reads need not precede it. But if that is this very
      // instruction, it has met all that this one would.
      if (link.writes && (!commutes(link.event) ||
                          (isAlike && isOwn && earlier.operation.code == event.operation.code)))
        bytes &= ~link.bytes;
    }
  }
  std::ranges::sort(conflicts_, std::greater());
}

/// A lock cannot be taken just before the unlock that let it be, but it can before that holder's
/// lock. So look back for where the word would have let it pass.
void HappensBefore::findBlockingRaces(const Operation& operation, std::uint32_t newestLink,
                                      Race race) {
  for (std::uint32_t at = newestLink; at != 0; at = links_[at].previous) {
    const Link& link = links_[at];
    const Event& earlier = events_[link.event];
    if (!overlap(earlier.operation, operation))
      continue;
    const bool isOrdered = isKnown(link.event) || !coincide(earlier.operation, operation);
    const std::uint64_t seen = earlier.before.word();
    const bool couldPass = canPass(operation.sync, seen, operation.argument);
    race.earlier = link.event;
    if (!isOrdered && couldPass && (link.writes || operation.wouldWrite(seen)))
      races_.push_back(race);
    if (link.writes && (isOrdered || couldPass))
      break;
  }
}

void HappensBefore::order(EventId id) {
  const Event& event = events_[id];
  startClock(id, event.actor, event.operation, records_[id].previousOfActor);
  const bool mayBlock = event.operation.mayBlock();
  if (mayBlock)
    findBlockingRaces(event.operation, linksOf(id).front().previous, {0, id, event.actor});
  findConflicts(id);
  for (const EventId earlier : conflicts_) {
    if (!mayBlock && !isKnown(earlier) && events_[earlier].thread != event.thread)
      races_.push_back({earlier, id, event.actor});
    learn(earlier);
  }
  for (const EventId earlier : commuting_) {
    if (!isKnown(earlier))
      unordered_.push_back({earlier, id, event.actor});
  }
  // It happens only when nothing else can.
  if (event.timedOut) {
    for (const EventId earlier : latestBefore_)
      learn(earlier);
  }
  clock_[event.actor] = id + 1;
  latestBefore_[event.actor] = id;
}

EventId HappensBefore::conclude() {
  if (std::exchange(width_, memory_.actorCount()) != width_)
    ordered_ = 0;
  const EventId first = ordered_;
  const auto dropFromFirst = [&](std::vector<Race>& races) {
    while (!races.empty() && races.back().later >= first)
      races.pop_back();
  };
  dropFromFirst(races_);
  dropFromFirst(unordered_);
  latest_.resize(width_, noEvent);
  latestBefore_ = latest_;
  for (EventId id = records_.size(); id-- > first;)
    latestBefore_[events_[id].actor] = records_[id].previousOfActor;

  clocks_.resize((records_.size() + 1) * width_);
  for (; ordered_ < records_.size(); ++ordered_)
    order(ordered_);
  memory_.listBlocked(blocked_);
  for (const Actor actor : blocked_) {
    const Operation& operation = memory_.operationOf(actor);
    startClock(ordered_, actor, operation, latest_[actor]);
    findBlockingRaces(operation, newestLinks_[operation.address / 8], {.actor = actor});
  }
  return first;
}

} // namespace lockgap::explore
