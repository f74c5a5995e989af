#include "analyzer/engines/explore/replay.h"

#include "analyzer/base/support/error.h"
#include "analyzer/engines/explore/verdict.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap::explore {
namespace {

using Turn = Schedule::Turn;

/// Each way to follow a schedule gives the first turn that was not taken, or the number of turns.
class Replay {
public:
  Replay(const Schedule& schedule, Machine& machine, MemoryModel& memory)
      : turns_(schedule.turns), machine_(machine), memory_(memory) {}

  size_t exactly() {
    for (size_t index = 0; index < turns_.size(); ++index) {
      const Turn& turn = turns_[index];
      const std::optional<Actor> actor =
          memory_.actorAt(turn.thread, turn.kind == Turn::Kind::Flush, turn.address);
      if (!actor || !take(*actor, turn) || Turn::of(memory_.events().back()) != turn)
        return index;
    }
    return turns_.size();
  }

  /// For version 1. The libraries now lie at other addresses, and some pthread calls take other
  /// steps, so only the order of the threads' turns is kept to. It has to end in a failure.
  size_t loosely() {
    while (true) {
      machine_.watchLoops(false);
      size_t firstMissed = turns_.size();
      for (size_t index = 0; index < turns_.size(); ++index) {
        if (!(turns_[index].kind == Turn::Kind::Flush ? flush(turns_[index]) : runUpTo(index)))
          firstMissed = std::min(firstMissed, index);
      }
      machine_.watchLoops(true);
      for (memory_.listEnabled(enabled_); !enabled_.empty() && memory_.events().size() < mostEvents;
           memory_.listEnabled(enabled_))
        memory_.step(enabled_.front());
      if (!machine_.wasMisled())
        return firstMissed;
      memory_.rollBack(0);
      machine_.relearn();
    }
  }

private:
  static constexpr size_t mostEvents = 40'000;

  bool take(Actor actor, const Turn& turn) {
    const bool timesOut = turn.kind == Turn::Kind::TimeOut;
    if (timesOut ? !memory_.operationOf(actor).hasTimeout || memory_.isEnabled(actor)
                 : !memory_.isEnabled(actor))
      return false;
    timesOut ? memory_.timeOut(actor) : memory_.step(actor, turn.value != 0);
    return true;
  }

  /// Libraries move by whole pages.
  static bool isSameCode(Address a, Address b) {
    return a == b || (std::min(a, b) >= layout::mappings && (a - b) % layout::pageSize == 0);
  }

  template <typename Wanted> bool flushFirst(Wanted wanted) {
    memory_.listEnabled(enabled_);
    const auto found = std::ranges::find_if(
        enabled_, [&](Actor actor) { return memory_.isBuffer(actor) && wanted(actor); });
    if (found != enabled_.end())
      memory_.step(*found);
    return found != enabled_.end();
  }

  /// Stores that the schedule knows nothing of may be ahead of it.
  bool flush(const Turn& turn) {
    const auto isOfThread = [&](Actor buffer) { return memory_.threadOf(buffer) == turn.thread; };
    while (!flushFirst([&](Actor buffer) {
      return isOfThread(buffer) && isSameCode(memory_.operationOf(buffer).code, turn.code);
    })) {
      if (!flushFirst([&](Actor buffer) {
            return isOfThread(buffer) && !hasTurn(turn.thread, memory_.operationOf(buffer).code, 0);
          }))
        return false;
    }
    return true;
  }

  [[nodiscard]] bool hasTurn(ThreadId thread, Address code, size_t from) const {
    return std::ranges::any_of(turns_.subspan(from), [&](const Turn& turn) {
      return turn.thread == thread && isSameCode(turn.code, code);
    });
  }

  /// Through the thread's steps that have no turn, up to this turn's.
  bool runUpTo(size_t index) {
    const Turn& turn = turns_[index];
    const std::optional<Actor> actor = memory_.actorAt(turn.thread, false, 0);
    while (actor && memory_.events().size() < mostEvents) {
      const Operation& operation = machine_.next(turn.thread);
      const bool isIt = isSameCode(operation.code, turn.code);
      if (operation.kind == Operation::Kind::None ||
          (!isIt && hasTurn(turn.thread, operation.code, index)))
        break;
      if (take(*actor, isIt ? Turn{turn.kind} : Turn{})) {
        if (isIt)
          return true;
      } else if (!flushFirst(
                     [&](Actor buffer) { return memory_.threadOf(buffer) == turn.thread; }) &&
                 !flushFirst([](Actor) { return true; })) {
        break;
      }
    }
    return false;
  }

  std::span<const Turn> turns_;
  Machine& machine_;
  MemoryModel& memory_;
  std::vector<Actor> enabled_;
};

bool hasFailed(const Machine& machine) {
  const Verdict::Kind verdict = judge(machine).kind;
  return verdict == Verdict::Kind::Failed || verdict == Verdict::Kind::Deadlock ||
         std::ranges::any_of(machine.threads(),
                             [](const Thread& thread) { return thread.exitStatus != 0; });
}

} // namespace

Schedule scheduleOf(const Machine& machine, const MemoryModel& memory) {
  Schedule schedule{.model = memory.model(),
                    .spuriousWakeUps = machine.spuriousWakeUps(),
                    .storingRounds = machine.storingRounds(),
                    .lineages = {machine.lineages().begin() + 1, machine.lineages().end()},
                    .sharedWords = machine.sharedWords(),
                    .exactLoops = machine.countedLoops().exact()};
  for (const Event& event : memory.events())
    schedule.turns.push_back(Turn::of(event));
  return schedule;
}

void replay(const Schedule& schedule, const std::string& name, Machine& machine,
            MemoryModel& memory) {
  for (const Machine::Lineage& lineage : schedule.lineages)
    machine.idOf(lineage);
  for (const Address word : schedule.sharedWords)
    machine.share(word);
  for (const Address loop : schedule.exactLoops)
    machine.exploreEachRoundOf(loop);
  machine.setStoringRounds(schedule.storingRounds);
  machine.bePatient();

  Replay replay(schedule, machine, memory);
  const size_t missed = schedule.version == 1 ? replay.loosely() : replay.exactly();
  std::vector<Actor> enabled;
  memory.listEnabled(enabled);
  if ((enabled.empty() || machine.isOver()) &&
      (schedule.version == 1 ? hasFailed(machine)
                             : missed == schedule.turns.size() && tracking.suspectCount == 0))
    return;
  std::string where = "by the end of the schedule";
  if (missed < schedule.turns.size())
    where =
        fmt::format("at step {}, which was T{}'s at {}", missed + 1, schedule.turns[missed].thread,
                    Symbols(machine.space()).placeOf(schedule.turns[missed].code).text());
  throw Error(fmt::format("the program behaves differently than {} says, {}", name, where),
              "Replay with the same binary, libraries, arguments and input, or explore it again.");
}

} // namespace lockgap::explore
