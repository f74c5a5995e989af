#include "analyzer/engines/fuzz/search/search.h"

#include <algorithm>

namespace lockgap::fuzz {
namespace {

using namespace std::chrono_literals;

/// The shares of time, in the order of Strategy.
constexpr std::array strategyWorth{12.0, 6.0, 2.0, 3.0, 2.0, 3.0, 3.0, 1.5};
/// What it takes to replace a guest.
constexpr Seconds restartTime = 5s;
/// Earlier programs may have left the device unable to do more.
constexpr Seconds staleAfter = 30s;
constexpr Seconds longestTrim = 600ms;
constexpr size_t recentPrograms = 6;
constexpr size_t mostHinted = 1000;
constexpr size_t mostContexts = 6;

Features common(const Features& some, const Features& others) {
  Features both;
  std::ranges::set_intersection(some, others, std::back_inserter(both));
  return both;
}

template <typename Item> Item takeFirst(std::deque<Item>& items) {
  Item first = std::move(items.front());
  items.pop_front();
  return first;
}

} // namespace

Search::Search(Relay& relay, const Driver& driver, const std::vector<Offer>& offers,
               const std::vector<Finding>& suspects, const std::vector<Program>& stored,
               Options options)
    : relay_(relay), driver_(driver), isGuided_(options.isGuided), random_(options.seed),
      repertoire_(driver.inputs, offers, random_), composer_(repertoire_, driver.inputs, random_),
      hints_(repertoire_, random_), aims_(driver, suspects, corpus_),
      stored_(stored.begin(), stored.end()) {
  std::erase(stored_, Program());
  for (size_t index = 0; index < strategies_.size(); ++index)
    strategies_[index].worth = strategyWorth.at(index);
}

bool Search::hasWork(Strategy strategy) const {
  switch (strategy) {
  case Strategy::Resume:
    return !stored_.empty();
  case Strategy::Sweep:
    return hasUntried_;
  case Strategy::Survey:
    return !toSurvey_.empty();
  case Strategy::Fault:
    return !faulty_.empty();
  case Strategy::Hint:
    return !hinted_.empty();
  case Strategy::Aim:
    return isGuided_ && !aims_.empty();
  case Strategy::Mutate:
    return corpus_.size() > 0;
  default:
    return true;
  }
}

Search::Strategy Search::chooseStrategy() const {
  auto best = static_cast<size_t>(Strategy::Fresh);
  for (size_t index = 0; index < strategies_.size(); ++index) {
    if (hasWork(static_cast<Strategy>(index)) && strategies_[index].price() < strategies_[best].price())
      best = index;
  }
  return static_cast<Strategy>(best);
}

void Search::step() {
  if (tally_.time - std::max(tally_.lastGain, guestBegan_) > staleAfter) {
    relay_.freshen();
    guestBegan_ = tally_.time;
  }
  const Strategy strategy = chooseStrategy();
  const Seconds before = tally_.time;
  follow(strategy);
  // Trimming one program may show what is new in another.
  for (bool isFirst = true; !gains_.empty(); isFirst = false)
    admit(takeFirst(gains_), isFirst && strategy != Strategy::Resume);
  strategies_.at(static_cast<size_t>(strategy)).seconds += (tally_.time - before).count();
}

void Search::follow(Strategy strategy) {
  switch (strategy) {
  case Strategy::Resume:
    run({takeFirst(stored_)});
    break;
  case Strategy::Sweep:
    sweep();
    break;
  case Strategy::Survey:
    survey();
    break;
  case Strategy::Fault:
    run({takeFirst(faulty_)});
    break;
  case Strategy::Hint:
    run({takeFirst(hinted_)});
    break;
  case Strategy::Aim:
    run(aims_.next(random_));
    break;
  case Strategy::Mutate:
    mutate();
    break;
  case Strategy::Fresh:
    run({composer_.fresh()});
  }
}

void Search::sweep() {
  const Program program = repertoire_.nextUntried();
  hasUntried_ = !program.empty();
  if (!hasUntried_)
    return;
  const Outcome outcome = run({program});
  repertoire_.judge(program, outcome, !isGuided_ || !outcome.edges.empty());
}

void Search::survey() {
  const Program program = corpus_[takeFirst(toSurvey_)].program;
  const Outcome outcome = run({.program = program, .surveys = true});
  for (const auto& [point, context, after] : outcome.faultChances) {
    const auto name = driver_.inputs.faultPoints.find(point);
    std::set<std::uint64_t>& contexts = faultContexts_[point];
    if (name == driver_.inputs.faultPoints.end() || contexts.size() == mostContexts ||
        !contexts.insert(context).second)
      continue;
    Program faulty = program;
    faulty.push_back(faultAt(name->second, after));
    faulty_.insert(contexts.size() == 1 ? faulty_.begin() : faulty_.end(), withinLimits(faulty));
  }
  // The newest entry is the one that has got furthest.
  const std::vector<Program> hinted = hints_.from(program, outcome.comparisons);
  hinted_.insert(outcome.time < 50ms ? hinted_.begin() : hinted_.end(), hinted.begin(), hinted.end());
  hinted_.resize(std::min(hinted_.size(), mostHinted));
}

void Search::mutate() {
  const size_t parent = corpus_.choose(random_);
  const Program& other = corpus_[corpus_.choose(random_)].program;
  const Outcome outcome = run({composer_.mutated(corpus_[parent].program, other)});
  corpus_[parent].account.seconds += outcome.time.count();
  corpus_[parent].account.gains += !gains_.empty() && !isPair(gains_.back().features.front()) ? 1 : 0;
}

Outcome Search::run(const Trial& trial) {
  Outcome outcome = relay_.run(trial);
  const bool isWell = outcome.fate == Outcome::Fate::Well;
  outcome.time += isWell ? 0s : restartTime;
  ++tally_.programs;
  tally_.actions += trial.program.size();
  tally_.time += outcome.time;
  for (const AccessSeen& access : outcome.accesses)
    tally_.sites.insert(access.site);
  tally_.faultsMade.insert(outcome.faultsMade.begin(), outcome.faultsMade.end());
  noteMishaps(trial.program, outcome);
  if (!isWell) {
    // What it has reached stays new, for a program that leaves the guest alive.
    repertoire_.charge(trial.program, outcome, 0);
    return outcome;
  }

  aims_.noteOutcome(trial.program, outcome);
  Features added = corpus_.takeNew(featuresOf(outcome));
  const bool hasNewCode = !added.empty() && !isPair(added.front());
  if (hasNewCode)
    tally_.lastGain = tally_.time;
  repertoire_.charge(trial.program, outcome,
                     isGuided_ && hasNewCode ? 1.0 / static_cast<double>(trial.program.size()) : 0);
  if (isGuided_ && !added.empty())
    gains_.push_back({trial.program, outcome, std::move(added)});
  return outcome;
}

void Search::noteMishaps(const Program& program, const Outcome& outcome) {
  recent_.push_back(program);
  if (recent_.size() > recentPrograms)
    recent_.pop_front();
  if (outcome.fate == Outcome::Fate::Well && outcome.crashes.empty())
    return;
  Mishap mishap{.recent = {recent_.begin(), recent_.end()}};
  for (size_t index = 0; index < program.size(); ++index) {
    if (outcome.results[index].wasRunning || program[index].task == 0)
      mishap.running.push_back(program[index]);
  }
  for (const Crash& crash : outcome.crashes) {
    mishap.crash = crash;
    crashes_.try_emplace(crash.title, mishap);
  }
  if (outcome.fate == Outcome::Fate::Blocked)
    blocks_.try_emplace(outcome.trouble, mishap);
  if (outcome.fate == Outcome::Fate::LostDevice)
    tally_.lostDevices.insert(outcome.trouble);
  if (outcome.fate != Outcome::Fate::Well) {
    recent_.clear();
    guestBegan_ = tally_.time;
  }
}

void Search::admit(Gain gain, bool trims) {
  auto& [program, outcome, features] = gain;
  const bool hasEdges = isEdge(features.front());
  const bool hasOnlyPairs = isPair(features.front());
  if (!hasOnlyPairs)
    std::erase_if(features, isPair);
  // Pairs come easily and by chance, so only a short program is kept for them.
  if (hasOnlyPairs && (program.size() > 4 || outcome.time > 100ms))
    return;
  if (trims && !hasOnlyPairs && program.size() > 1 && outcome.time < longestTrim) {
    const Seconds giveUp = tally_.time + longestTrim + outcome.time;
    // The rest came from a timer, or from a change of state that cannot happen twice.
    const Features steady = common(features, featuresOf(run({program})));
    if (steady.empty() && !hasEdges)
      return;
    program = cutDown(program, [&, &kept = outcome](const Program& shorter) {
      if (steady.empty() || tally_.time > giveUp)
        return false;
      Outcome again = run({shorter});
      if (common(steady, featuresOf(again)) != steady)
        return false;
      kept = std::move(again);
      return true;
    });
  }
  const size_t entry = corpus_.add(program, outcome.time, hasEdges ? 1 : hasOnlyPairs ? 0.15 : 0.4);
  aims_.noteEntry(entry, outcome);
  if (hasEdges)
    toSurvey_.push_back(entry);
}

std::vector<Program> Search::programsToStore() const {
  std::vector<Program> programs = corpus_.programs();
  programs.insert(programs.end(), stored_.begin(), stored_.end());
  return programs;
}

} // namespace lockgap::fuzz
