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

void addThinSampling(const Trace& trace, std::set<BlindSpot>& spots) {
  for (const Site* site : trace.thinlySampledSites()) {
    const std::string name = functionName(*site) + "()";
    spots.insert({"thin-sampling", name,
                  fmt::format("{} touches more objects than sampling came round to, so a race on "
                              "only a few of them may be missed (lower backoff_ms, or set "
                              "sampling=0)",
                              name)});
  }
}

void addCounted(const Log& log, const Trace& trace, std::set<BlindSpot>& spots) {
  struct Counted {
    const char* counter;
    const char* kind;
    const char* meaning;
  };
  constexpr auto counted = std::to_array<Counted>(
      {{"evicted_clocks", "evicted-clocks",
        "ordering clocks were evicted, which can hide a race (raise memory_mb)"},
       {"reused_slots", "reused-slots",
        "clock slots were reused, which can make two accesses look ordered (raise memory_mb)"},
       {"evicted_histories", "evicted-shadow",
        "words of memory lost their history, as the shadow was full (raise memory_mb)"},
       {"evicted_pages", "evicted-shadow",
        "pages lost their history, as too many were in use (raise memory_mb)"},
       {"evicted_accesses", "evicted-accesses",
        "accesses were forgotten, as their word of memory had over eight kinds of access"},
       {"uncounted_lock_lives", "uncounted-lock-lives",
        "locks may pass for an earlier one at the same address (raise memory_mb)"},
       {"unfollowed_sections", "unfollowed-sections",
        "locks were taken inside eight others, and so ordered what came before them"},
       {"evicted_locksets", "evicted-locksets",
        "pairs of accesses were not compared, as too many long locksets were in use"},
       {"evicted_tokens", "evicted-tokens",
        "bits were set and never cleared, and so were no longer taken for locks"},
       {"ignored_models", "ignored-rules",
        "rules were left out, as four applied to the same function already"},
       {"unobserved_locks", "unobserved-locks",
        "locks were taken unseen, so from then on the rules were believed (raise memory_mb)"},
       {"untried_candidates", "untried-candidates",
        "times a candidate found no room to be stalled (raise memory_mb)"}});
  for (const auto& [counter, kind, meaning] : counted) {
    if (const std::uint64_t count = log.counter(counter); count != 0)
      spots.insert(
          {kind, "", fmt::format("{} {}{}", count, meaning, whereLimitWasMet(trace, counter))});
  }
}

} // namespace

std::string whereLimitWasMet(const Trace& trace, const std::string& counter) {
  std::set<std::string> names;
  for (const Site* function : trace.functionsAtLimit(counter))
    names.insert(functionName(*function) + "()");
  return names.empty() ? "" : fmt::format(", in {}", fmt::join(names, ", "));
}

std::set<BlindSpot> blindSpotsOf(const Log& log, const Trace& trace) {
  std::set<BlindSpot> spots;
  addUnknownCallbacks(trace, spots);
  addThinSampling(trace, spots);
  addCounted(log, trace, spots);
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
