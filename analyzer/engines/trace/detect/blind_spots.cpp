#include "analyzer/engines/trace/detect/blind_spots.h"

#include "analyzer/engines/trace/detect/filters.h"

#include <fmt/format.h>

#include <array>

namespace lockgap {
namespace {

std::string functionName(const Site& function) {
  return function.frames.empty() ? function.helper : function.frames.front().function;
}

/// What it was registered as, or else the function itself.
std::string callbackName(const Trace& trace, const Site& function) {
  const std::vector<const Site*>& callbacks = trace.callbacksOf(function);
  return callbacks.empty() ? functionName(function) + "()" : callbacks.front()->name;
}

void addUnknownCallbacks(const Trace& trace, std::set<BlindSpot>& spots) {
  std::set<const Site*> seen;
  for (const AccessClass& access : trace.classes()) {
    const Site& entry = *access.path->root().function;
    if (!seen.insert(&entry).second || entersThroughKnownCallback(trace, access))
      continue;
    const std::string name = callbackName(trace, entry);
    spots.insert({BlindSpot::unknownCallback, name,
                  fmt::format("no rule says how the core calls {}, so a race in it is shown only "
                              "if it was caught in the act",
                              name)});
  }
}

void addCounted(const Log& log, std::set<BlindSpot>& spots) {
  struct Counted {
    const char* counter;
    const char* kind;
    const char* meaning;
  };
  constexpr auto counted = std::to_array<Counted>(
      {{"evicted_clocks", "evicted-clocks",
        "ordering clocks were evicted, which can hide a race (raise memory_mb)"},
       {"evicted_locksets", "evicted-locksets",
        "pairs of accesses were not compared, as too many long locksets were in use"},
       {"evicted_tokens", "evicted-tokens",
        "bits were set and never cleared, and so were no longer taken for locks"},
       {"unobserved_locks", "unobserved-locks",
        "locks were taken unseen, so from then on the rules were believed (raise memory_mb)"},
       {"untried_candidates", "untried-candidates",
        "times a candidate found no room to be stalled (raise memory_mb)"}});
  for (const auto& [counter, kind, meaning] : counted) {
    if (const std::uint64_t count = log.counter(counter); count != 0)
      spots.insert({kind, "", fmt::format("{} {}", count, meaning)});
  }
}

} // namespace

std::set<BlindSpot> blindSpotsOf(const Log& log, const Trace& trace) {
  std::set<BlindSpot> spots;
  addUnknownCallbacks(trace, spots);
  addCounted(log, spots);
  for (const auto& [lock, function] : trace.brokenPromises()) {
    const std::string name = callbackName(trace, *function);
    spots.insert({"wrong-rule", name,
                  fmt::format("the rule for {} promises {}, but {}() was called without it", name,
                              lock->name, functionName(*function))});
  }
  const std::uint64_t observing = log.counter("observing");
  if (observing == LOCKGAP_OBSERVING_SLEEPING_LOCKS)
    spots.insert({"unobserved-locks", "",
                  "this kernel inlines its unlocks, so its spinlocks were not observed and the "
                  "rules were believed"});
  else if (observing == LOCKGAP_OBSERVING_NOTHING)
    spots.insert({"unobserved-locks", "",
                  "the core's locks were not observed, so the rules were believed (that takes "
                  "observe=1, and a kernel with CONFIG_DYNAMIC_FTRACE)"});
  return spots;
}

} // namespace lockgap
