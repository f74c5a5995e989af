#include "analyzer/engines/explore/search/memory_model.h"

#include <algorithm>

namespace lockgap::explore {
namespace {

using Kind = Operation::Kind;

/// A thread that only ever stores has to let some of them go.
constexpr size_t bufferCapacity = 256;
/// BiRD's window: a store is listed with this many accesses after it.
constexpr unsigned reorderingWindow = 4;

std::uint32_t allBytes(unsigned size) {
  return (1U << size) - 1;
}

} // namespace

MemoryModel::MemoryModel(Program& program, Model model, ReorderingListener* listener)
    : program_(program), model_(model), listener_(listener) {
  addNewThreads();
  for (ThreadId thread = 0; thread < threads_.size(); ++thread)
    issueWaitingStores(thread);
}

Actor MemoryModel::actorFor(ActorKey key) {
  const auto [entry, added] = actorIds_.try_emplace(key, actors_.size());
  if (added) {
    actors_.push_back(key);
    if (key.isBuffer)
      threads_[key.thread].buffers.push_back(entry->second);
  }
  return entry->second;
}

void MemoryModel::addNewThreads() {
  while (threads_.size() < program_.threadCount())
    threads_.push_back({actorFor({static_cast<ThreadId>(threads_.size())})});
}

bool MemoryModel::drains(const Operation& operation) const {
  return operation.kind >= Kind::Atomic || model_ == Model::Sc || operation.kind == Kind::Store;
}

bool MemoryModel::hasPending(ThreadId thread) const {
  return std::ranges::any_of(pending_,
                             [&](std::uint32_t store) { return stores_[store].thread == thread; });
}

bool MemoryModel::canFlush(size_t position) const {
  const Store& store = stores_[pending_[position]];
  return std::ranges::none_of(std::span(pending_).first(position), [&](std::uint32_t index) {
    const Store& older = stores_[index];
    return older.buffer == store.buffer ||
           (older.thread == store.thread &&
            (overlap(older.operation, store.operation) ||
             older.operation.storeFences != store.operation.storeFences));
  });
}

bool MemoryModel::canPass(const Operation& operation) const {
  return operation.kind != Kind::Sync ||
         explore::canPass(operation.sync, program_.read(operation.address, operation.size).word(),
                          operation.argument);
}

void MemoryModel::listEnabled(std::vector<Actor>& actors) const {
  actors.clear();
  for (size_t position = 0; position < pending_.size(); ++position) {
    if (canFlush(position))
      actors.push_back(stores_[pending_[position]].buffer);
  }
  for (const Thread& thread : threads_) {
    if (isEnabled(thread.actor))
      actors.push_back(thread.actor);
  }
}

bool MemoryModel::isEnabled(Actor actor) const {
  if (isBuffer(actor))
    return canFlush(std::ranges::find(pending_, oldestIn(actor)) - pending_.begin());
  const Operation& operation = program_.next(threadOf(actor));
  return operation.kind != Kind::None && !(drains(operation) && hasPending(threadOf(actor))) &&
         canPass(operation);
}

std::optional<Actor> MemoryModel::actorAt(ThreadId thread, bool isBuffer, Address address) const {
  if (!isBuffer)
    return thread < threads_.size() ? std::optional(actorOf(thread)) : std::nullopt;
  for (const std::uint32_t index : pending_) {
    const Store& store = stores_[index];
    if (store.thread == thread && store.operation.address == address)
      return oldestIn(store.buffer) == index ? std::optional(store.buffer) : std::nullopt;
  }
  return std::nullopt;
}

void MemoryModel::listBlocked(std::vector<Actor>& actors) const {
  actors.clear();
  for (ThreadId thread = 0; thread < threads_.size(); ++thread) {
    if (!canPass(program_.next(thread)) && !hasPending(thread))
      actors.push_back(threads_[thread].actor);
  }
}

std::uint32_t MemoryModel::oldestIn(Actor buffer) const {
  return *std::ranges::find(pending_, buffer,
                            [&](std::uint32_t store) { return stores_[store].buffer; });
}

const Operation& MemoryModel::operationOf(Actor actor) const {
  return isBuffer(actor) ? stores_[oldestIn(actor)].operation : program_.next(threadOf(actor));
}

std::uint32_t MemoryModel::bytesFrom(const Store& store, const Operation& load) {
  const Operation& stored = store.operation;
  if (!overlap(stored, load))
    return 0;
  const std::uint32_t bytes = stored.address >= load.address
                                  ? allBytes(stored.size) << (stored.address - load.address)
                                  : allBytes(stored.size) >> (load.address - stored.address);
  return bytes & allBytes(load.size);
}

std::uint32_t MemoryModel::storeForwardedTo(ThreadId thread) const {
  const Operation& load = program_.next(thread);
  for (size_t position = pending_.size(); position-- > 0;) {
    const Store& store = stores_[pending_[position]];
    if (store.thread == thread && overlap(store.operation, load))
      return bytesFrom(store, load) == allBytes(load.size) ? store.number : partsOfStores;
  }
  return 0;
}

Footprint MemoryModel::footprintOf(Actor actor, const Operation& operation) const {
  Footprint footprint{operation.address, allBytes(operation.size), true};
  if (operation.kind >= Kind::Fence || (operation.kind == Kind::Store && !isBuffer(actor)))
    return {};
  if (operation.kind == Kind::Sync || operation.kind == Kind::Atomic) {
    footprint.writes =
        operation.wouldWrite(program_.read(operation.address, operation.size).word());
  } else if (operation.kind == Kind::Load || operation.kind == Kind::Modify) {
    footprint.writes = false;
    for (const std::uint32_t store : pending_) {
      if (stores_[store].thread == threadOf(actor))
        footprint.bytes &= ~bytesFrom(stores_[store], operation);
    }
  }
  return footprint;
}

Event& MemoryModel::begin(Actor actor) {
  marks_.push_back({program_.mark(), stores_.size(), forwardings_.size()});
  forwarded_.clear();
  const Operation& operation = operationOf(actor);
  return events_.emplace_back(actor, threadOf(actor), operation, footprintOf(actor, operation),
                              false, marks_.back().program.steps);
}

void MemoryModel::step(Actor actor, bool choice) {
  Event& event = begin(actor);
  if (isBuffer(actor))
    flush(event);
  else
    act(event, choice);
}

void MemoryModel::timeOut(Actor actor) {
  Event& event = begin(actor);
  event.timedOut = true;
  event.footprint.writes = false;
  event.after = event.before = program_.read(event.operation.address, event.operation.size);
  program_.timeOut(event.thread);
  issueWaitingStores(event.thread);
}

void MemoryModel::flush(Event& event) {
  const std::uint32_t index = oldestIn(event.actor);
  Store& store = stores_[index];
  store.flushedAt = events_.size() - 1;
  std::erase(pending_, index);
  event.issuedAfter = store.issuedAfter;
  event.programStep = store.programStep;
  event.storeNumber = store.number;
  event.before = program_.read(store.operation.address, store.operation.size);
  event.after = store.data;
  program_.write(store.operation.address, store.operation.size, store.data);
  for (auto taken = forwardings_.rbegin();
       taken != forwardings_.rend() && taken->load + 1 > store.issuedAfter + 1; ++taken) {
    if (taken->store == index)
      forwarded_.push_back(*taken);
  }
}

/// Each byte comes from the thread's newest store to it that is still in a buffer, or from memory.
void MemoryModel::load(Event& event) {
  const Operation& operation = event.operation;
  std::uint32_t missing = allBytes(operation.size);
  for (size_t position = pending_.size(); position-- > 0;) {
    const std::uint32_t index = pending_[position];
    const Store& store = stores_[index];
    const std::uint32_t bytes =
        store.thread == event.thread ? bytesFrom(store, operation) & missing : 0;
    if (bytes == 0)
      continue;
    missing &= ~bytes;
    forwardings_.push_back(
        {static_cast<EventId>(events_.size() - 1), index, {operation.address, bytes}});
    for (unsigned byte = 0; byte < operation.size; ++byte) {
      if ((bytes >> byte & 1U) != 0)
        event.before.bytes[byte] =
            store.data.bytes[operation.address + byte - store.operation.address];
    }
  }
}

void MemoryModel::act(Event& event, bool choice) {
  const Operation& operation = event.operation;
  if (operation.kind == Kind::Store) {
    // Its buffer was full, and has drained.
    event.operation = {.kind = Kind::Fence, .code = operation.code};
    issueWaitingStores(event.thread);
    return;
  }
  event.before = operation.kind < Kind::Fence ? program_.read(operation.address, operation.size)
                                              : Data::of(choice ? 1 : 0);
  if (operation.kind == Kind::Load || operation.kind == Kind::Modify) {
    load(event);
    noteOvertaking({event.thread, operation, event.programStep});
  }

  Data data = event.after = event.before;
  if (operation.kind == Kind::Sync) {
    event.after = Data::of(wordAfter(operation.sync, data.word(), operation.argument));
    program_.write(operation.address, operation.size, event.after);
  }
  const std::optional<ThreadId> started = program_.perform(event.thread, data);
  if (operation.kind == Kind::Atomic) {
    event.after = data;
    program_.write(operation.address, operation.size, data);
  } else if (operation.kind == Kind::Modify) {
    issue(event.thread, operation, data, event.programStep);
  }
  issueWaitingStores(event.thread);
  if (started) {
    addNewThreads();
    threads_[*started].startedBy = events_.size() - 1;
    issueWaitingStores(*started);
  }
}

void MemoryModel::issue(ThreadId thread, const Operation& operation, const Data& data,
                        size_t programStep) {
  Operation store = operation;
  store.kind = Kind::Store;
  if (model_ == Model::Pso)
    noteOvertaking({thread, store, programStep});
  const Actor buffer = actorFor({thread, true, model_ == Model::Pso ? operation.address : 0});
  pending_.push_back(stores_.size());
  stores_.push_back({buffer, thread, store, data, ++threads_[thread].storesMade,
                     static_cast<std::uint32_t>(programStep),
                     static_cast<EventId>(events_.size() - 1)});
}

/// Nobody can see a store go into a buffer, so that is no event.
void MemoryModel::issueWaitingStores(ThreadId thread) {
  for (size_t issued = 0; program_.next(thread).kind == Kind::Store && issued < bufferCapacity;
       ++issued) {
    const Operation operation = program_.next(thread);
    const size_t programStep = program_.mark().steps;
    Data data;
    program_.perform(thread, data);
    issue(thread, operation, data, programStep);
  }
}

void MemoryModel::noteOvertaking(const Deed& deed) {
  const auto& [thread, later, programStep] = deed;
  if (listener_ == nullptr || model_ == Model::Sc || stores_.empty())
    return;
  // Only as far back as the thread's last fence, or as the window reaches. The first event may be
  // the load itself.
  EventId earliest = events_.size();
  for (unsigned seen = 0; earliest > 0 && seen <= reorderingWindow; --earliest) {
    const Event& event = events_[earliest - 1];
    if (event.actor == actorOf(thread) && (++seen, drains(event.operation)))
      break;
    if (earliest - 1 == threads_[thread].startedBy)
      break;
  }
  unsigned listed = 0;
  for (auto store = stores_.rbegin();
       store != stores_.rend() && store->issuedAfter + 1 >= earliest && listed < reorderingWindow;
       ++store) {
    if (store->thread == thread && (++listed, !overlap(store->operation, later)) &&
        (later.kind != Kind::Store || later.storeFences == store->operation.storeFences))
      listener_->mayOvertake({thread, store->operation, store->programStep}, deed);
  }
}

void MemoryModel::rollBack(size_t count) {
  if (count >= events_.size())
    return;
  const Mark mark = marks_[count];
  program_.rollBack(mark.program);
  events_.resize(count);
  marks_.resize(count);
  for (; stores_.size() > mark.stores; stores_.pop_back())
    --threads_[stores_.back().thread].storesMade;
  forwardings_.resize(mark.forwardings);
  pending_.clear();
  for (std::uint32_t index = 0; index < stores_.size(); ++index) {
    if (stores_[index].flushedAt >= count) {
      stores_[index].flushedAt = noEvent;
      pending_.push_back(index);
    }
  }
}

} // namespace lockgap::explore
