#include "analyzer/engines/explore/process/counted_loops.h"

#include <algorithm>
#include <string_view>

namespace lockgap::explore {
namespace {

/// Instructions in one step. Past that, what is left of a count is taken to matter.
constexpr unsigned longestTrace = 1'000'000;

bool mayPoll(const Thread& thread) {
  const Operation& operation = thread.operation;
  return (operation.kind == Operation::Kind::Load &&
          thread.purpose != Thread::Purpose::Observation) ||
         operation.kind == Operation::Kind::Atomic ||
         (operation.kind == Operation::Kind::Sync && !operation.mayBlock() &&
          thread.purpose == Thread::Purpose::Request);
}

bool polls(const Step& step) {
  const Operation& operation = step.before.operation;
  return mayPoll(step.before) &&
         (operation.kind == Operation::Kind::Sync ? !operation.wouldWrite(step.read.word())
                                                  : step.read == step.written);
}

bool isSamePoll(const Operation& a, const Operation& b) {
  return a.code == b.code && a.kind == b.kind && coincide(a, b) && a.argument == b.argument;
}

/// How far a loop counts is in the registers, or near the top of the stack.
std::uint64_t fingerprintOf(const Cpu& state) {
  constexpr size_t stackBytes = 256;
  const std::hash<std::string_view> hash;
  return state.target * 31 +
         hash({pointerTo<char>(state.registers[Rsp] - redZone), redZone + stackBytes}) * 17 +
         hash({reinterpret_cast<const char*>(state.registers.data()), sizeof(state.registers)});
}

} // namespace

bool CountedLoops::Loop::wasMisjudged() const {
  return lastLeftOut != 0 &&
         (letsCountEscape || std::ranges::any_of(otherUses, [&](const auto& use) {
            return use.second <= lastLeftOut && !ownUses.contains(use.first);
          }));
}

void CountedLoops::makeExact(Address loop) {
  exact_.insert(loop);
  loops_.erase(loop);
}

void CountedLoops::learnUse(const State& state, Address code, std::int64_t round) {
  std::int64_t& first = loops_[state.loop].otherUses.try_emplace(code, never).first->second;
  lessons_ += round < first ? 1 : 0;
  first = std::min(first, round);
}

void CountedLoops::learnLeftOut(const State& state, std::int64_t round) {
  std::int64_t& last = loops_[state.loop].lastLeftOut;
  lessons_ += round > last ? 1 : 0;
  last = std::max(last, round);
}

void CountedLoops::lose(State& state) {
  learn(loops_[state.loop].letsCountEscape);
  state.taint = {};
}

std::optional<Taint> CountedLoops::changedSince(std::uint32_t step, ThreadId id,
                                                const Thread& thread, const Cpu& now) {
  difference_.reset(id, now.registers[Rsp] - redZone);
  difference_.addSince(history_, thread, step);
  return Taint::between(translator_.rewound(history_[step].before.cpu), now, difference_);
}

/// The thread's last steps, if they are the same polls twice and it is about to start a third time.
std::vector<std::uint32_t> CountedLoops::twoRoundsOf(const Thread& thread) const {
  const auto isSameRead = [&](std::uint32_t a, std::uint32_t b) {
    return isSamePoll(history_[a].before.operation, history_[b].before.operation) &&
           history_[a].read == history_[b].read;
  };
  std::array<std::uint32_t, size_t{2} * longestRound> room{};
  size_t count = 0;
  for (std::uint32_t index = thread.latestStep; index != Thread::noStep && count < room.size();
       index = history_[index].before.latestStep) {
    if (history_[index].before.purpose == Thread::Purpose::Clock)
      continue;
    if (!polls(history_[index]))
      break;
    const std::span steps = std::span(room).last(++count);
    steps.front() = index;
    if (count % 2 == 0 && isSamePoll(history_[index].before.operation, thread.operation) &&
        std::ranges::equal(steps.first(count / 2), steps.last(count / 2), isSameRead))
      return {steps.begin(), steps.end()};
  }
  return {};
}

bool CountedLoops::begin(ThreadId id, const Thread& thread) {
  State& state = states_[id];
  if (!mayPoll(thread) || (state.phase != Phase::None && state.phase != Phase::Near))
    return false;
  const std::vector<std::uint32_t> steps = twoRoundsOf(thread);
  if (steps.empty())
    return false;
  const std::span round = std::span(steps).last(steps.size() / 2);
  Address loop = thread.operation.code;
  for (const std::uint32_t step : round)
    loop = std::min(loop, history_[step].before.operation.code);
  const bool goesOn = state.phase == Phase::Near && state.loop == loop;
  if (exact_.contains(loop) || (goesOn && steps.front() <= state.repeatingStep))
    return false;
  const Cpu now = translator_.rewound(thread.cpu);
  std::optional<Taint> counters = changedSince(round.front(), id, thread, now);
  const std::optional<Taint> twice = changedSince(steps.front(), id, thread, now);
  if (!counters || !twice)
    return false;
  counters->checkStrides(*twice, 2);

  tracking.keep(&state, sizeof(state));
  if (!goesOn)
    state = {.loop = loop,
             .number = (std::int64_t{1} << 32U) + counters->stridesFromZero(now),
             .taint = state.taint};
  // What has changed only now and then may do so again.
  if (!state.hasReadNews && !counters->add(state.counters, false))
    return false;
  std::ranges::copy(round, state.round.begin());
  state.phase = Phase::StandIn;
  state.length = round.size();
  state.done = state.useCount = 0;
  state.roundsAlike = never;
  state.isUnpredictable = false;
  state.counters = *counters;
  state.firstCounters = state.hasReadNews ? state.firstCounters : *counters;
  // A count that goes on as it did comes out the same, whenever the news came.
  state.ownCounters = *counters;
  state.ownCounters.remove(state.taint);
  if (state.hasReadNews)
    state.ownCounters.add(counters->alikeIn(state.firstCounters));
  if (!state.taint.add(*counters))
    lose(state);
  return true;
}

bool CountedLoops::isHead(const State& state, const Operation& operation) const {
  return isSamePoll(operation, history_[state.round[0]].before.operation);
}

void CountedLoops::leaveStandIn(State& state) {
  for (const auto& [code, round] : std::span(state.uses).first(state.useCount))
    learnUse(state, code, round);
  state.phase = Phase::Near;
  state.hasReadNews = true;
}

void CountedLoops::noteStep(ThreadId id) {
  State& state = states_[id];
  tracking.keep(&state, sizeof(state));
  traced_ = 0;
  hasRetraced_ = false;
  repeats_.rounds = 0;
  const Step& step = history_.back();
  const Operation& operation = step.before.operation;
  state.hasTimedOut |= step.before.purpose == Thread::Purpose::LongWait;
  if (state.phase == Phase::None || !mayPoll(step.before))
    return;
  if (state.phase == Phase::Near && operation.kind != Operation::Kind::Load &&
      operation.wouldWrite(step.read.word())) {
    state.phase = Phase::None;
    return;
  }
  if (state.phase == Phase::StandIn ? state.done == 0 : isHead(state, operation)) {
    state.headStep = history_.size() - 1;
    ++state.number;
  }
  if (state.phase == Phase::StandIn && step.read != expected(state).read) {
    // So far it went the way of all the rounds.
    state.useCount = 0;
    leaveStandIn(state);
  }
  ++state.done;
}

void CountedLoops::trace(ThreadId id, const Cpu& before) {
  using Kind = Taint::Use::Kind;
  State& state = states_[id];
  const auto [flow, isNew] = flows_.try_emplace(before.target);
  if (isNew)
    flow->second = DataFlow::at(before.target);
  const Taint::Use use = state.taint.follow(flow->second, before, id);
  if (++traced_ > longestTrace)
    return lose(state);
  // Printing a count changes no verdict.
  if (use.kind == Kind::None || use.rounds < 0 || tracking.opaqueFrame != 0)
    return;
  if (use.kind == Kind::Escapes)
    return learn(loops_[state.loop].letsCountEscape);
  const std::int64_t round = use.kind == Kind::Compares ? state.number + use.rounds : 0;
  if (state.phase != Phase::StandIn)
    return learnUse(state, before.target, round);

  state.isUnpredictable |= use.kind == Kind::Steers;
  if (use.kind == Kind::Compares)
    state.roundsAlike = std::min(state.roundsAlike, use.rounds);
  if (state.useCount == state.uses.size())
    learnUse(state, before.target, round);
  else if (std::ranges::count(std::span(state.uses).first(state.useCount), before.target,
                              &std::pair<Address, std::int64_t>::first) == 0)
    state.uses.at(state.useCount++) = {before.target, round};
}

void CountedLoops::noteTime(ThreadId id, std::uint64_t nanoseconds, bool isRead) {
  State& state = states_[id];
  state.isUnpredictable |= isRead;
  state.waited += state.phase == Phase::Repeating ? nanoseconds : 0;
}

CountedLoops::Next CountedLoops::meet(ThreadId id, const Thread& thread, const Cpu& paused) {
  State& state = states_[id];
  if (state.phase == Phase::None || thread.purpose == Thread::Purpose::Clock)
    return Next::Step;
  if (state.phase != Phase::Near && !isSamePoll(thread.operation, expected(state).before.operation))
    state.phase == Phase::StandIn ? leaveStandIn(state) : (void)stopRepeating(state, Taint());
  if (state.phase == Phase::Near)
    return meetNear(state, id, thread, paused);

  Next next = state.phase == Phase::StandIn ? Next::Step : Next::Repeat;
  if (state.phase == Phase::StandIn && state.done == state.length)
    next = finishStandIn(state, id, thread, translator_.rewound(paused));
  else if (state.phase == Phase::Repeating && state.done % state.length == 0)
    next = beginRound(state, id, translator_.rewound(paused));
  if (next == Next::Repeat) {
    repeated_ = &expected(state).read;
    ++state.done;
  } else if (next != Next::Step) {
    learnLeftOut(state, state.number - repeats_.rounds + std::min(state.roundsAlike, mostRounds));
  }
  return next;
}

CountedLoops::Next CountedLoops::meetNear(State& state, ThreadId id, const Thread& thread,
                                          const Cpu& paused) {
  if (!mayPoll(thread))
    state.phase = Phase::None;
  if (state.phase == Phase::None || !state.hasReadNews || !isHead(state, thread.operation) ||
      std::exchange(hasRetraced_, true))
    return Next::Step;
  // What it adds up from here on depends on how many rounds are left.
  const std::optional<Taint> changed =
      changedSince(state.headStep, id, thread, translator_.rewound(paused));
  if (changed)
    state.taint.checkStrides(*changed, 1);
  if (!changed || !state.taint.add(*changed, false))
    lose(state);
  return thread.purpose == Thread::Purpose::Access ? Next::Retrace : Next::Step;
}

CountedLoops::Next CountedLoops::finishStandIn(State& state, ThreadId id, const Thread& thread,
                                               const Cpu& now) {
  state.taint.remove(state.ownCounters);
  for (const auto& [code, round] : std::span(state.uses).first(state.useCount))
    lessons_ += loops_[state.loop].ownUses.insert(code).second ? 1 : 0;
  state.phase = Phase::Repeating;
  repeats_.rounds = 0;
  const std::optional<Taint> changed = changedSince(state.headStep, id, thread, now);
  if (!changed || !state.counters.includes(*changed))
    return stopRepeating(state, changed);
  return state.roundsAlike == never && !state.isUnpredictable ? Next::Spin
                                                              : beginRound(state, id, now);
}

CountedLoops::Next CountedLoops::stopRepeating(State& state, const std::optional<Taint>& changed) {
  if (repeats_.rounds != 0)
    learnLeftOut(state, state.number);
  state.phase = Phase::Near;
  state.repeatingStep = history_.size() - 1;
  if (!changed || !state.counters.add(*changed))
    lose(state);
  return Next::Step;
}

CountedLoops::Next CountedLoops::beginRound(State& state, ThreadId id, const Cpu& now) {
  if (repeats_.rounds == 0) {
    repeats_.start = state.isUnpredictable ? fingerprintOf(now) : 0;
    repeats_.firstKept = tracking.changeCount;
  } else {
    difference_.reset(id, now.registers[Rsp] - redZone);
    difference_.add(repeats_.firstChange, tracking.changeCount);
    const std::optional<Taint> changed = Taint::between(repeats_.cpu, now, difference_);
    if (!changed || !state.counters.includes(*changed) || repeats_.rounds > state.roundsAlike)
      return stopRepeating(state, changed);
    tracking.dropRepeatedChanges(repeats_.firstKept, repeats_.firstChange);
  }
  repeats_.cpu = now;
  repeats_.firstChange = tracking.changeCount;

  const bool isEndless = state.isUnpredictable
                             ? repeats_.rounds == mostRounds ||
                                   (repeats_.rounds == 0 && endlessStarts_.contains(repeats_.start))
                             : state.roundsAlike > mostRounds;
  if (state.hasTimedOut && repeats_.rounds == mostRounds)
    return Next::Cut;
  if (!state.hasTimedOut && isEndless) {
    endlessStarts_.insert(repeats_.start);
    learn(loops_[state.loop].isEndless);
  }
  if (!state.hasTimedOut && (isEndless || state.waited >= longTimeout))
    return Next::WaitLong;
  ++repeats_.rounds;
  ++state.number;
  return Next::Repeat;
}

} // namespace lockgap::explore
