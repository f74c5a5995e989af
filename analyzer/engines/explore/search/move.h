#pragma once

#include "analyzer/engines/explore/search/memory_model.h"

namespace lockgap::explore {

/// As much of an event as tells whose turn it is, and which others it can change places with. It
/// means the same in every execution, and in every process of a search.
struct Move {
  enum class Kind : std::uint8_t {
    /// It touches no memory.
    Local,
    Read,
    /// A plain store. Update is any other write.
    Store,
    Update,
    TimeOut,
  };

  Address address = 0;
  /// Event::storeNumber of a flush. For a load, what MemoryModel::storeForwardedTo() gives.
  std::uint32_t store = 0;
  std::uint8_t size = 0;
  std::uint8_t thread = 0;
  Kind kind = Kind::Local;
  bool isFlush : 1 = false;
  /// Of a flush: its own thread has read it already.
  bool wasForwarded : 1 = false;
  bool choice : 1 = false;

  /// It knows nothing of forwarding yet.
  static Move of(const Event& event);

  [[nodiscard]] bool hasActorOf(const Move& other) const {
    return thread == other.thread && isFlush == other.isFlush &&
           (!isFlush || address == other.address);
  }
  /// Of two moves from one state.
  [[nodiscard]] bool isSameTurn(const Move& other) const {
    return hasActorOf(other) && choice == other.choice;
  }
  [[nodiscard]] bool isForwarded() const {
    return !isFlush && store != 0 && store != partsOfStores;
  }
  /// Keeps up with a move of its own thread that goes before it.
  void follow(const Move& earlier);
};

/// A move that could be made in some state, followed along the moves that are made instead. As long
/// as it sleeps, they lead to nothing that making it first would not.
class Sleeper {
public:
  enum class Fate : std::uint8_t {
    Sleeps,
    Wakes,
    /// It has been made after all, in a way that comes to the same as making it first.
    Repeats,
  };

  explicit Sleeper(const Move& move) : move_(move) {}

  Fate pass(const Move& made) {
    if (made.thread != move_.thread && !overlap(made, move_) && made.kind != Move::Kind::TimeOut &&
        move_.kind != Move::Kind::TimeOut)
      return Fate::Sleeps;
    return wasMade_ ? passOnceMade(made) : passRelated(made);
  }
  /// Whether it is a weak initial of these: one could start with it and lose nothing.
  [[nodiscard]] bool outlasts(std::span<const Move> moves) const;
  [[nodiscard]] const Move& move() const { return move_; }

private:
  Fate passRelated(const Move& made);
  [[nodiscard]] Fate passOnceMade(const Move& made) const;

  Move move_;
  /// Another store to its bytes went first. That makes a difference only if this one is read.
  bool wasOvertaken_ = false;
  bool wasMade_ = false;
};

} // namespace lockgap::explore
