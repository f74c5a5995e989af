#include "analyzer/engines/fuzz/reproducers/races.h"

#include <algorithm>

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
constexpr size_t likelyLeads = 5;
constexpr size_t mostLeads = 24;
constexpr size_t mostUnprovenLeads = 3;

bool isShownIn(const RaceGoal& goal, const Outcome& outcome) {
  return std::ranges::any_of(
      goal.sites, [&](const SitePair& sites) { return outcome.candidates.contains(sites); });
}

/// With both sides at once, so that a replay can witness it, and without data that it does not
/// need.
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

RaceReducer::RaceReducer(Relay& relay, const std::vector<RaceGoal>& goals, TimeUsed timeUsed)
    : relay_(relay), timeUsed_(std::move(timeUsed)) {
  for (const RaceGoal& goal : goals)
    works_.push_back({&goal});
}

/// The program becomes the draft of each race that it shows, unless that has a shorter one.
Outcome RaceReducer::tryOut(const Program& program, const Program& lead,
                            std::chrono::milliseconds repeatsFor) {
  Outcome outcome = hasTime() ? relay_.run({program, repeatsFor}) : Outcome();
  for (Work& work : works_) {
    if (!work.result.isConfirmed && isShownIn(*work.goal, outcome) &&
        (work.draft.empty() || program.size() < work.draft.size()))
      work = {work.goal, lead, program, repeatsFor};
  }
  return outcome;
}

void RaceReducer::tryLeads(std::chrono::milliseconds repeatsFor) {
  std::vector<Program> tried;
  const size_t ranks = repeatsFor == longRepeats    ? 1
                       : repeatsFor == briefRepeats ? likelyLeads
                                                    : mostLeads;
  for (size_t rank = 0; rank < ranks; ++rank) {
    for (const Work& work : works_) {
      if (rank >= work.goal->leads.size() || work.result.isConfirmed)
        continue;
      const Program& lead = work.goal->leads[rank];
      const bool wouldHelp =
          work.draft.empty() ||
          (rank < likelyLeads && work.draft.size() > fewActions && lead.size() < work.draft.size());
      if (wouldHelp && std::ranges::count(tried, lead) == 0)
        tryOut(tried.emplace_back(lead), lead, repeatsFor);
    }
  }
}

void RaceReducer::cutDrafts() {
  for (Work& work : works_) {
    if (work.draft.empty() || work.isCut || work.result.isConfirmed)
      continue;
    Work before = work;
    // When tasks repeat, steps in any order make a sequence, and the result would mislead.
    const auto worksAtOnce = [&] {
      return isShownIn(*before.goal, tryOut(before.draft, before.lead, 0ms));
    };
    if (before.repeatsFor == briefRepeats && before.draft.size() > fewActions && worksAtOnce() &&
        worksAtOnce() && worksAtOnce())
      before.repeatsFor = 0ms;
    Outcome last;
    const auto works = [&](const Program& program) {
      Outcome outcome = tryOut(program, before.lead, before.repeatsFor);
      const bool isShown = isShownIn(*before.goal, outcome);
      if (isShown)
        last = std::move(outcome);
      return isShown;
    };
    Program draft = cutDown(before.draft, works);
    if (draft.size() > 2 * fewActions && before.repeatsFor == 0ms) {
      before.repeatsFor = briefRepeats;
      draft = cutDown(draft, works);
    }
    if ((last.time.count() > 0 || works(draft)) && last.time < quickRun)
      draft = tidied(std::move(draft), works);
    for (Work& other : works_) {
      if (!other.result.isConfirmed && isShownIn(*other.goal, last) &&
          draft.size() <= other.draft.size())
        other = {other.goal, before.lead, draft, before.repeatsFor, draft.size() <= fewActions};
    }
    work.isCut = true;
  }
}

bool RaceReducer::shows(const Work& work, const std::vector<Program>& preparation) {
  return isShownIn(*work.goal, relay_.runAfter(preparation, {work.draft, work.repeatsFor}));
}

/// The drafts share one guest. They have lost the actions that set a state, so one hardly helps
/// another.
void RaceReducer::confirm() {
  if (std::ranges::any_of(works_, [](const Work& work) { return !work.result.isConfirmed; }))
    relay_.freshen();
  for (const auto repeatsFor : {briefRepeats, shortRepeats, 2 * shortRepeats, 4 * shortRepeats}) {
    std::vector<Program> tried;
    for (const Work& work : works_) {
      if (work.draft.empty() || work.result.isConfirmed || !hasTime() ||
          std::ranges::count(tried, work.draft) != 0)
        continue;
      const Program draft = tried.emplace_back(work.draft);
      const Outcome outcome = relay_.run({draft, std::max(work.repeatsFor, repeatsFor)});
      for (Work& other : works_) {
        // A short draft of another race's will do as well.
        const bool fits = other.draft == draft || other.draft.empty() ||
                          draft.size() <= std::max(other.draft.size(), fewActions);
        if (!other.result.isConfirmed && fits && isShownIn(*other.goal, outcome))
          other.result = {{draft}, true};
      }
    }
  }
}

void RaceReducer::reduceQuickly(double share) {
  limit_ = share * 0.35;
  tryLeads(briefRepeats);
  tryLeads(shortRepeats);
  limit_ = share * 0.65;
  cutDrafts();
  limit_ = share;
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
      if (count == steps || !hasTime())
        return std::nullopt;
    }
    if (count == 0)
      break;
    steps = count - 1;
    needed.insert(needed.begin(), steps);
  }
  return needed;
}

void RaceReducer::cutPreparation(const Work& work, std::vector<Program>& preparation,
                                 size_t position) {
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
    if (programs[position].size() > 1 && hasTime())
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
  const auto allow = [this](double shareOfRest) {
    limit_ = timeUsed_() + (1 - timeUsed_()) * shareOfRest;
  };
  if (anyLacksDraft()) {
    allow(0.2);
    tryLeads(longRepeats);
    allow(0.2);
    for (const Program& program : corpus) {
      if (hasTime() && anyLacksDraft())
        relay_.run({program});
    }
    allow(0.3);
    tryLeads(shortRepeats);
    cutDrafts();
    allow(0.3);
    confirm();
  }
  for (Work& work : works_) {
    // No one race may take all that is left.
    allow(0.6);
    if (!work.draft.empty() && !work.result.isConfirmed && timeUsed_() < 0.97)
      findPreparation(work, corpus);
  }
}

std::vector<Reproducer> RaceReducer::results() const {
  std::vector<Reproducer> results;
  for (const Work& work : works_) {
    // A lead that was not seen to work may hold one side only, so the next ones come with it.
    std::vector<Program> leads = work.lead.empty() ? work.goal->leads : std::vector(1, work.lead);
    leads.resize(std::min(leads.size(), mostUnprovenLeads));
    results.push_back(work.result.isConfirmed ? work.result : Reproducer{leads});
  }
  return results;
}

} // namespace lockgap::fuzz
