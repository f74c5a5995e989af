#pragma once

#include "analyzer/engines/explore/search/program.h"

#include <map>
#include <span>
#include <vector>

namespace lockgap::explore {

/// What the scheduler picks from: a thread, or one of its store buffers. SC and TSO give a thread
/// one buffer, and PSO one for each address.
using Actor = std::uint32_t;
using EventId = std::uint32_t;
inline constexpr EventId noEvent = ~EventId{0};
inline constexpr std::uint32_t partsOfStores = ~std::uint32_t{0};

/// The bytes that a step touches in memory.
struct Footprint {
  Address address = 0;
  /// One bit for each byte from the address on. Bytes that come from a store buffer are not in it.
  std::uint32_t bytes = 0;
  bool writes = false;
};

struct Event {
  Actor actor = 0;
  ThreadId thread = 0;
  /// A store's is the moment at which it reaches memory.
  Operation operation;
  Footprint footprint;
  bool timedOut = false;
  /// How many steps the program had taken when the thread did the operation.
  std::uint32_t programStep = 0;
  /// For a store: the event after which its thread made it.
  EventId issuedAfter = noEvent;
  /// And which of its thread's stores it is, from 1 on.
  std::uint32_t storeNumber = 0;
  Data before;
  Data after;

  [[nodiscard]] bool isFlush() const { return operation.kind == Operation::Kind::Store; }
  /// A write that reads nothing. Its order with others of its kind shows only to a later read.
  [[nodiscard]] bool isPlainStore() const { return isFlush() && !operation.unlocks; }
};

/// An operation, and when its thread did it.
struct Deed {
  ThreadId thread = 0;
  const Operation& operation;
  size_t programStep = 0;
};

/// Bytes that a load took from a store of its own thread while that was still in the buffer.
struct Forwarding {
  EventId load = 0;
  std::uint32_t store = 0;
  Footprint footprint;
};

/// Runs a program under SC, TSO or PSO, one event at a time, and takes events back.
class MemoryModel {
public:
  /// Calls it with a store and a later operation of its thread that the model lets overtake it.
  class ReorderingListener {
  public:
    virtual void mayOvertake(const Deed& store, const Deed& later) = 0;

  protected:
    ~ReorderingListener() = default;
  };

  MemoryModel(Program& program, Model model, ReorderingListener* listener = nullptr);

  [[nodiscard]] Model model() const { return model_; }
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }
  [[nodiscard]] size_t actorCount() const { return actors_.size(); }
  [[nodiscard]] ThreadId threadOf(Actor actor) const { return actors_[actor].thread; }
  [[nodiscard]] bool isBuffer(Actor actor) const { return actors_[actor].isBuffer; }
  [[nodiscard]] Actor actorOf(ThreadId thread) const { return threads_[thread].actor; }
  [[nodiscard]] std::span<const Actor> buffersOf(ThreadId thread) const {
    return threads_[thread].buffers;
  }
  [[nodiscard]] EventId startOf(ThreadId thread) const { return threads_[thread].startedBy; }
  /// Whether its thread's stores must have reached memory first.
  [[nodiscard]] bool drains(const Operation& operation) const;

  /// The buffers first, oldest store first, and then the threads.
  void listEnabled(std::vector<Actor>& actors) const;
  /// The threads that only another can let go on.
  void listBlocked(std::vector<Actor>& actors) const;
  [[nodiscard]] const Operation& operationOf(Actor actor) const;
  /// The thread, or its buffer whose oldest store is to that address, if it has that to do next.
  [[nodiscard]] std::optional<Actor> actorAt(ThreadId thread, bool isBuffer, Address address) const;
  [[nodiscard]] bool isEnabled(Actor actor) const;
  /// What the latest event, a store, had given to loads before it reached memory.
  [[nodiscard]] std::span<const Forwarding> forwardedByLatest() const { return forwarded_; }
  /// The number of the buffered store that the thread's next operation would read: 0 for none, and
  /// `partsOfStores` if it is not all from one.
  [[nodiscard]] std::uint32_t storeForwardedTo(ThreadId thread) const;

  /// `choice` is what an operation of that kind reads.
  void step(Actor actor, bool choice = false);
  void timeOut(Actor actor);
  /// Keeps that many events.
  void rollBack(size_t count);

private:
  struct Store {
    Actor buffer = 0;
    ThreadId thread = 0;
    Operation operation;
    Data data;
    std::uint32_t number = 0;
    std::uint32_t programStep = 0;
    EventId issuedAfter = noEvent;
    EventId flushedAt = noEvent;
  };
  struct Thread {
    Actor actor = 0;
    std::vector<Actor> buffers;
    EventId startedBy = noEvent;
    std::uint32_t storesMade = 0;
  };
  struct ActorKey {
    ThreadId thread = 0;
    bool isBuffer = false;
    Address address = 0;
    auto operator<=>(const ActorKey&) const = default;
  };
  struct Mark {
    Program::Mark program;
    size_t stores = 0;
    size_t forwardings = 0;
  };

  Actor actorFor(ActorKey key);
  void addNewThreads();
  [[nodiscard]] bool hasPending(ThreadId thread) const;
  [[nodiscard]] bool canFlush(size_t position) const;
  [[nodiscard]] bool canPass(const Operation& operation) const;
  [[nodiscard]] std::uint32_t oldestIn(Actor buffer) const;
  [[nodiscard]] static std::uint32_t bytesFrom(const Store& store, const Operation& load);
  [[nodiscard]] Footprint footprintOf(Actor actor, const Operation& operation) const;
  Event& begin(Actor actor);
  void flush(Event& event);
  void load(Event& event);
  void act(Event& event, bool choice);
  void issue(ThreadId thread, const Operation& operation, const Data& data, size_t programStep);
  void issueWaitingStores(ThreadId thread);
  void noteOvertaking(const Deed& later);

  Program& program_;
  Model model_;
  ReorderingListener* listener_;
  std::vector<ActorKey> actors_;
  std::map<ActorKey, Actor> actorIds_;
  std::vector<Thread> threads_;
  std::vector<Event> events_;
  std::vector<Mark> marks_;
  /// All of this execution, in the order of their making, and the indices of those in a buffer.
  std::vector<Store> stores_;
  std::vector<std::uint32_t> pending_;
  std::vector<Forwarding> forwardings_;
  std::vector<Forwarding> forwarded_;
};

} // namespace lockgap::explore
