#include "analyzer/engines/explore/storing_loops.h"

#include <algorithm>

namespace lockgap::explore {
namespace {

/// By its first step. Nothing stands for all the steps that are in no round.
using Round = std::optional<std::uint32_t>;

/// Bytes in which a round has a value for the time being.
struct Mark {
  Round round;
  const Event* first = nullptr;
};

bool isStoppedAfterStoring(const Thread& thread) {
  return thread.state == Thread::State::Spinning && thread.rounds.store;
}

std::span<const std::uint32_t> startsOf(const Thread& thread) {
  return std::span(thread.rounds.starts)
      .first(thread.state == Thread::State::Spinning ? thread.rounds.count : 0);
}

Round roundOf(const Event& event, const Thread& thread) {
  for (const std::uint32_t start : startsOf(thread)) {
    if (event.programStep >= start)
      return start;
  }
  return std::nullopt;
}

/// For each round, those that have to stay if it does.
std::multimap<Round, Round> findNeeds(std::span<const Thread> threads,
                                      const std::vector<Event>& events) {
  std::multimap<Round, Round> needs;
  std::vector<Mark> marks;
  for (const Event& event : events) {
    const Round round = roundOf(event, threads[event.thread]);
    for (const Mark& mark : marks) {
      if (mark.first->thread != event.thread && overlap(mark.first->operation, event.operation))
        needs.emplace(round, mark.round);
    }
    const bool stores = event.isPlainStore() || event.operation.kind == Operation::Kind::Atomic;
    if (!round || !stores)
      continue;
    const auto own = std::ranges::find_if(marks, [&](const Mark& mark) {
      return mark.round == round && coincide(mark.first->operation, event.operation);
    });
    if (own == marks.end() && event.after != event.before)
      marks.push_back({round, &event});
    else if (own != marks.end() && event.after == own->first->before)
      marks.erase(own);
  }
  for (const Mark& mark : marks)
    needs.emplace(std::nullopt, mark.round);
  return needs;
}

} // namespace

std::optional<ThreadId> findThreadStoppedTooSoon(const Machine& machine,
                                                 const std::vector<Event>& events) {
  const std::span<const Thread> threads = machine.threads();
  if (std::ranges::none_of(threads, isStoppedAfterStoring))
    return std::nullopt;
  const std::multimap<Round, Round> needs = findNeeds(threads, events);
  std::set<Round> needed{std::nullopt};
  for (std::vector<Round> open{std::nullopt}; !open.empty();) {
    auto [need, end] = needs.equal_range(open.back());
    for (open.pop_back(); need != end; ++need) {
      if (needed.insert(need->second).second)
        open.push_back(need->second);
    }
  }
  for (ThreadId id = 0; id < threads.size(); ++id) {
    if (isStoppedAfterStoring(threads[id]) &&
        std::ranges::all_of(startsOf(threads[id]),
                            [&](std::uint32_t start) { return needed.contains(start); }))
      return id;
  }
  return std::nullopt;
}

} // namespace lockgap::explore
