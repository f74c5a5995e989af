#include "analyzer/engines/explore/search/move.h"

namespace lockgap::explore {

Move Move::of(const Event& event) {
  const Operation& operation = event.operation;
  Move move{.thread = static_cast<std::uint8_t>(event.thread), .isFlush = event.isFlush()};
  if (operation.kind >= Operation::Kind::Fence) {
    move.choice = event.before.word() != 0;
    return move;
  }
  move.address = operation.address;
  move.size = operation.size;
  move.store = event.storeNumber;
  move.kind = event.footprint.writes ? Kind::Update : Kind::Read;
  if (event.timedOut || event.isPlainStore())
    move.kind = event.timedOut ? Kind::TimeOut : Kind::Store;
  return move;
}

void Move::follow(const Move& earlier) {
  if (earlier.thread != thread || earlier.isFlush == isFlush || !overlap(earlier, *this))
    return;
  if (isFlush)
    wasForwarded |= earlier.store == store || earlier.store == partsOfStores;
  else if (earlier.store == store)
    store = 0;
}

bool Sleeper::outlasts(std::span<const Move> moves) const {
  Sleeper sleeper = *this;
  for (const Move& move : moves) {
    if (const Fate fate = sleeper.pass(move); fate != Fate::Sleeps)
      return fate == Fate::Repeats;
  }
  return true;
}

Sleeper::Fate Sleeper::passRelated(const Move& made) {
  if (made.hasActorOf(move_)) {
    if (made.choice != move_.choice)
      return Fate::Wakes;
    wasMade_ = true;
    return wasOvertaken_ ? Fate::Sleeps : Fate::Repeats;
  }
  if (made.kind == Move::Kind::TimeOut || move_.kind == Move::Kind::TimeOut)
    return Fate::Wakes;
  if (made.thread == move_.thread) {
    move_.follow(made);
    return move_.wasForwarded && wasOvertaken_ ? Fate::Wakes : Fate::Sleeps;
  }
  if (made.isForwarded() || move_.isForwarded() ||
      (made.kind == Move::Kind::Read && move_.kind == Move::Kind::Read))
    return Fate::Sleeps;
  wasOvertaken_ = made.kind == Move::Kind::Store && move_.kind == Move::Kind::Store &&
                  coincide(made, move_) && !made.wasForwarded && !move_.wasForwarded;
  return wasOvertaken_ ? Fate::Sleeps : Fate::Wakes;
}

Sleeper::Fate Sleeper::passOnceMade(const Move& made) const {
  if (!overlap(made, move_) || made.isForwarded())
    return Fate::Sleeps;
  return made.kind == Move::Kind::Store && coincide(made, move_) ? Fate::Repeats : Fate::Wakes;
}

} // namespace lockgap::explore
