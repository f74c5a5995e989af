#include "analyzer/engines/fuzz/reproducers/races.h"

#include <algorithm>
#include <ranges>

namespace lockgap::fuzz {
namespace {

using namespace std::chrono_literals;

/// Enough that it does not matter which task happens to start first.
constexpr auto briefRepeats = 10ms;
constexpr auto quickRun = 60ms;
constexpr auto shortRepeats = 150ms;
/// Many drivers have a timer of two seconds.
constexpr auto longRepeats = 2300ms;
constexpr size_t fewActions = 3;
constexpr size_t mostLeads = 4;

bool isShownIn(const RaceGoal& goal, const Outcome& outcome) {
  return std::ranges::any_of(goal.sites,
                             [&](const SitePair& sites) { return outcome.candidates.contains(sites); });
}

/// With both sides at once, so that a replay can witness it, and without data that it does not need.
Program tidied(Program program, const std::function<bool(const Program&)>& works) {
  const auto adopt = [&](const Program& other) {
    if (other != program && works(other))
      program = other;
  };
  adopt(allAtOnce(program));
  for (size_t index = 0; index < program.size(); ++index) {
    Program bare = program;
    bare[index].patches.clear();
    bare[index].handle = 0;
    adopt(bare);
    for (size_t patch = program[index].patches.size(); patch-- > 0;) {
      Program less = program;
      less[index].patches.erase(less[index].patches.begin() + static_cast<std::ptrdiff_t>(patch));
      adopt(less);
    }
  }
  return program;
}

} // namespace

RaceReducer::RaceReducer(Relay& relay, const std::vector<RaceGoal>& goals, HasTime hasTime)
    : relay_(relay), hasTime_(std::move(hasTime)) {
  for (const RaceGoal& goal : goals)
    works_.push_back({&goal});
}

void RaceReducer::draft(std::chrono::milliseconds repeatsFor) {
  const size_t leadsToTry = repeatsFor == longRepeats ? 1 : mostLeads;
  for (Work& work : works_) {
    Outcome last;
    const auto works = [&](const Program& program) {
      Outcome outcome = hasTime_() ? relay_.run({program, repeatsFor}) : Outcome();
      const bool isShown = isShownIn(*work.goal, outcome);
      if (isShown)
        last = std::move(outcome);
      return isShown;
    };
    const auto isWanting = [](const Work& each) {
      return !each.result.isConfirmed && (each.draft.empty() || each.draft.size() > fewActions);
    };
    for (const Program& lead : work.goal->leads | std::views::take(leadsToTry)) {
      if (!isWanting(work) || (!work.draft.empty() && repeatsFor == longRepeats) || !works(lead))
        continue;
      Program draft = cutDown(lead, works);
      if (last.time < quickRun)
        draft = tidied(std::move(draft), works);
      for (Work& other : works_) {
        if (isWanting(other) && isShownIn(*other.goal, last) &&
            (other.draft.empty() || draft.size() < other.draft.size()))
          other = {other.goal, lead, draft, repeatsFor};
      }
    }
  }
}

bool RaceReducer::shows(const Work& work, const std::vector<Program>& preparation) {
  return isShownIn(*work.goal, relay_.runAfter(preparation, {work.draft, work.repeatsFor}));
}

/// The drafts share one guest. They have lost the actions that set a state, so one hardly helps
/// another.
void RaceReducer::confirm() {
  relay_.freshen();
  for (Work& work : works_) {
    for (int attempt = 0; attempt < 3 && !work.draft.empty() && !work.result.isConfirmed && hasTime_(); ++attempt) {
      const Outcome outcome = relay_.run({work.draft, std::max(work.repeatsFor, attempt * shortRepeats)});
      for (Work& other : works_) {
        if (other.draft == work.draft && isShownIn(*other.goal, outcome))
          other.result = {{work.draft}, true};
      }
    }
  }
}

void RaceReducer::reduceQuickly() {
  draft(briefRepeats);
  draft(shortRepeats);
  confirm();
}

/// A guest never forgets, so steps can only be added to it. The one that makes the race show is
/// needed, and the next guest tells which of those before it are too.
std::optional<std::vector<size_t>> RaceReducer::fewestOf(size_t steps, const Attempt& attempt) {
  std::vector<size_t> needed;
  while (steps > 0) {
    relay_.freshen();
    size_t count = 0;
    for (; !attempt(count, needed); ++count) {
      if (count == steps || !hasTime_())
        return std::nullopt;
    }
    if (count == 0)
      break;
    steps = count - 1;
    needed.insert(needed.begin(), steps);
  }
  return needed;
}

void RaceReducer::cutPreparation(const Work& work, std::vector<Program>& preparation, size_t position) {
  const Program whole = preparation[position];
  const auto keep = [&](size_t count, const std::vector<size_t>& needed) {
    Program& part = preparation[position];
    part.assign(whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(count));
    for (const size_t index : needed)
      part.push_back(whole[index]);
  };
  const auto needed = fewestOf(whole.size(), [&](size_t count, const std::vector<size_t>& others) {
    keep(count, others);
    return shows(work, preparation);
  });
  keep(needed ? 0 : whole.size(), needed.value_or(std::vector<size_t>()));
}

void RaceReducer::findPreparation(Work& work, std::vector<Program> sources) {
  const size_t known = preparations_.size();
  sources.insert(sources.begin(), work.goal->leads.begin(), work.goal->leads.end());
  sources.insert(sources.begin(), work.lead);
  sources.insert(sources.begin(), preparations_.begin(), preparations_.end());
  const auto pick = [&](const std::vector<size_t>& indices) {
    std::vector<Program> programs;
    programs.reserve(indices.size());
    for (const size_t index : indices)
      programs.push_back(sources[index]);
    return programs;
  };
  const auto needed = fewestOf(sources.size(), [&](size_t count, std::vector<size_t> indices) {
    // The guest has had the sources before this one.
    if (count > 0)
      indices.insert(indices.begin(), count - 1);
    return shows(work, pick(indices));
  });
  if (!needed)
    return;
  std::vector<Program> programs = pick(*needed);
  for (size_t position = 0; position < programs.size(); ++position) {
    if ((*needed)[position] < known)
      continue;
    if (programs[position].size() > 1 && hasTime_())
      cutPreparation(work, programs, position);
    preparations_.push_back(programs[position]);
  }
  std::erase(programs, Program());
  programs.push_back(work.draft);
  work.result = {programs, true};

  // This guest is in that state now.
  for (Work& other : works_) {
    if (!other.result.isConfirmed && other.draft == work.draft && shows(other, {}))
      other.result = work.result;
  }
}

void RaceReducer::reduceSlowly(const std::vector<Program>& corpus) {
  std::set<const Work*> prepared;
  const auto prepareDrafts = [&] {
    for (Work& work : works_) {
      if (!work.draft.empty() && !work.result.isConfirmed && hasTime_() && prepared.insert(&work).second)
        findPreparation(work, corpus);
    }
  };
  prepareDrafts();
  if (std::ranges::none_of(works_, &Program::empty, &Work::draft))
    return;
  draft(longRepeats);
  for (const Program& program : corpus) {
    if (hasTime_() && std::ranges::any_of(works_, &Program::empty, &Work::draft))
      relay_.run({program});
  }
  draft(shortRepeats);
  confirm();
  prepareDrafts();
}

std::vector<Reproducer> RaceReducer::results() const {
  std::vector<Reproducer> results;
  for (const Work& work : works_) {
    const Program& lead = work.lead.empty() ? work.goal->leads.front() : work.lead;
    results.push_back(work.result.isConfirmed ? work.result : Reproducer{{lead}});
  }
  return results;
}

} // namespace lockgap::fuzz
