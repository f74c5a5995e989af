#include "analyzer/engines/explore/search/reversal.h"

#include <algorithm>

namespace lockgap::explore {
namespace {

/// What `read` finds, with the bytes that it shares with `other` taken from a value of that one.
Data patched(const Operation& read, Data value, const Operation& other, const Data& othersValue) {
  for (unsigned byte = 0; byte < read.size; ++byte) {
    if (const Address offset = read.address + byte - other.address; offset < other.size)
      value.bytes[byte] = othersValue.bytes[offset];
  }
  return value;
}

Move moveReading(ThreadId thread, const Operation& operation, const Data& value) {
  const bool writes =
      operation.kind >= Operation::Kind::Atomic && operation.wouldWrite(value.word());
  return {.address = operation.address,
          .size = operation.size,
          .thread = static_cast<std::uint8_t>(thread),
          .kind = writes ? Move::Kind::Update : Move::Kind::Read};
}

} // namespace

void Reversal::append(EventId event, const Move& move) {
  if (event != noEvent)
    places_[event] = sequence_.size();
  Move& added = sequence_.emplace_back(move);
  added.wasForwarded = false;
  added.store = added.isFlush ? added.store : 0;
}

void Reversal::start(EventId earlier) {
  sequence_.clear();
  places_.resize(events_.size());
  std::fill(places_.begin() + earlier, places_.end(), absent);
  misled_ = noEvent;
}

void Reversal::startWithIndependent(EventId earlier) {
  start(earlier);
  for (EventId event = earlier + 1; event < events_.size(); ++event) {
    if (!order_.precedes(earlier, event))
      append(event, moves_[event]);
  }
}

/// It finds what the earlier event did, which may turn a read into a write, or the reverse.
Move Reversal::moveOfLater(const Race& race) const {
  const Event& earlier = events_[race.earlier];
  if (race.later == noEvent)
    return moveReading(memory_.threadOf(race.actor), memory_.operationOf(race.actor),
                       earlier.before);
  const Event& later = events_[race.later];
  if (later.isFlush())
    return moves_[race.later];
  return moveReading(later.thread, later.operation,
                     earlier.footprint.writes
                         ? patched(later.operation, later.before, earlier.operation, earlier.before)
                         : later.before);
}

/// Leaves in `chosen_` the reads of the later event, if they alone make the two a race.
bool Reversal::findObservers(const Race& race) {
  chosen_.clear();
  if (race.later == noEvent || !events_[race.earlier].isPlainStore() ||
      !events_[race.later].isPlainStore() || order_.isObserved(race.earlier) ||
      !coincide(events_[race.earlier].operation, events_[race.later].operation))
    return false;
  for (const ReadFrom& read : order_.readsSince(race.later)) {
    if (read.store == race.later)
      chosen_.push_back(read.read);
  }
  return true;
}

/// Both stores the other way round, and on to the first read of the later, which now finds the
/// earlier. That may have come before both, if it was served from the buffer.
EventId Reversal::showOrder(const Race& race) {
  const Event& earlier = events_[race.earlier];
  const EventId first = std::ranges::min(chosen_);
  const EventId fork = std::min(first, race.earlier);
  const Event& observer = events_[first];
  const auto appendThose = [&](bool thatFollow) {
    for (EventId event = fork + 1; event < events_.size(); ++event) {
      if (event != race.earlier && event != race.later &&
          order_.precedes(race.earlier, event) == thatFollow &&
          std::ranges::none_of(chosen_, [&](EventId read) { return order_.precedes(read, event); }))
        append(event, moves_[event]);
    }
  };
  start(fork);
  appendThose(false);
  append(race.later, moves_[race.later]);
  // With the other value it might not get past. So the order is taken to matter in any case.
  if (observer.operation.mayBlock()) {
    sequence_.back().kind = Move::Kind::Update;
    return fork;
  }
  append(race.earlier, moves_[race.earlier]);
  appendThose(true);
  append(first, moveReading(observer.thread, observer.operation,
                            patched(observer.operation, observer.before, earlier.operation,
                                    earlier.after)));
  misled_ = first;
  return fork;
}

/// A load whose own thread's store now lands after it, or not at all, reads that from the buffer.
void Reversal::noteForwarding(EventId earlier) {
  if (memory_.model() == Model::Sc)
    return;
  for (const auto& [read, store, isWhole] : order_.readsSince(earlier)) {
    if (store < earlier || events_[read].thread != events_[store].thread || read == misled_ ||
        (read >= earlier && places_[read] >= places_[store]))
      continue;
    if (places_[store] != absent)
      sequence_[places_[store]].wasForwarded = true;
    if (read >= earlier)
      sequence_[places_[read]].store = isWhole ? events_[store].storeNumber : partsOfStores;
  }
}

void Reversal::forEachWakeupSequence(const Race& race, const Visit& visit) {
  const bool isObserved = findObservers(race);
  if (!isObserved || std::ranges::any_of(chosen_, [&](EventId read) {
        return !order_.precedes(race.earlier, read);
      })) {
    startWithIndependent(race.earlier);
    append(race.later, moveOfLater(race));
    noteForwarding(race.earlier);
    visit(race.earlier, sequence_);
  }
  if (isObserved && std::ranges::none_of(
                        chosen_, [&](EventId read) { return order_.precedes(read, race.later); })) {
    const EventId fork = showOrder(race);
    noteForwarding(fork);
    visit(fork, sequence_);
  }
}

std::vector<Move>& Reversal::wakeupSequence(EventId choice) {
  startWithIndependent(choice);
  append(choice, moves_[choice]);
  sequence_.back().choice = !sequence_.back().choice;
  noteForwarding(choice);
  return sequence_;
}

const std::vector<Move>& Reversal::beginners(const Race& race) {
  sequence_.clear();
  chosen_.clear();
  const auto followsAny = [&](EventId event) {
    return std::ranges::any_of(chosen_,
                               [&](EventId first) { return order_.precedes(first, event); });
  };
  for (EventId event = race.earlier + 1; event < std::min<size_t>(race.later, events_.size());
       ++event) {
    if (order_.precedes(race.earlier, event) || followsAny(event))
      continue;
    chosen_.push_back(event);
    sequence_.push_back(moves_[event]);
  }
  // What a blocked step would follow is not known, so it is sure to begin only if it is alone.
  if (race.later == noEvent ? chosen_.empty() : !followsAny(race.later))
    sequence_.push_back(moveOfLater(race));
  return sequence_;
}

} // namespace lockgap::explore
