#include "analyzer/engines/fuzz/search/search.h"

#include <algorithm>

namespace lockgap::fuzz {
namespace {

using namespace std::chrono_literals;

/// The shares of time, in the order of Strategy.
constexpr std::array strategyWorth{12.0, 6.0, 2.0, 3.0, 2.0, 3.0, 1.5, 3.0, 1.5};
/// What it takes to replace a guest.
constexpr Seconds restartTime = 5s;
/// Earlier programs may have left the device unable to do more.
constexpr Seconds staleAfter = 30s;
constexpr Seconds quick = 40ms;
constexpr Seconds longestTrim = 250ms;
constexpr Seconds timeForHints = 400ms;
constexpr size_t mostHintsAtOnce = 48;
constexpr size_t recentPrograms = 6;
constexpr size_t rememberedPrograms = 400;
constexpr size_t mostContexts = 6;
/// Of an entry that has shown no new code.
constexpr double leastMerit = 0.15;

/// What that call is then compared with is the next step, if the driver expects a sequence.
Program withLastCallAgain(Program program) {
  if (program.back().verb == Verb::Ioctl || program.back().verb == Verb::Write)
    program.push_back(program.back());
  return withinLimits(std::move(program));
}

Features common(const Features& some, const Features& others) {
  Features both;
  std::ranges::set_intersection(some, others, std::back_inserter(both));
  return both;
}

template <typename Item> Item takeFirst(std::multimap<Seconds, Item>& items) {
  return std::move(items.extract(items.begin()).mapped());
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
  case Strategy::Witness:
    return isGuided_ && !witnesses_.empty();
  case Strategy::Mutate:
    return corpus_.size() > 0;
  default:
    return true;
  }
}

Search::Strategy Search::chooseStrategy() const {
  auto best = static_cast<size_t>(Strategy::Fresh);
  for (size_t index = 0; index < strategies_.size(); ++index) {
    if (hasWork(static_cast<Strategy>(index)) &&
        strategies_[index].price() < strategies_[best].price())
      best = index;
  }
  return static_cast<Strategy>(best);
}

void Search::step() {
  if (tally_.time - std::max(tally_.lastGain, guestBegan_) > staleAfter) {
    relay_.freshen();
    history_.clear();
    guestBegan_ = tally_.time;
  }
  const Strategy strategy = chooseStrategy();
  const Seconds before = tally_.time;
  // One that has had nothing to do must not make up for all of that time at once.
  Account& account = strategies_.at(static_cast<size_t>(strategy));
  constexpr double mostSaved = 1.5;
  account.seconds =
      std::max(account.seconds, (strategies_.back().price() - mostSaved) * account.worth);
  follow(strategy);
  // Trimming one program may show what is new in another.
  constexpr int mostTrims = 3;
  for (int count = 0; !gains_.empty(); ++count)
    admit(takeFirst(gains_), count < mostTrims && strategy != Strategy::Resume);
  // What is slow is done last, and has seldom paid. All is to be tried once, though.
  const Seconds spent = tally_.time - before + 1ms;
  account.seconds +=
      spent.count() * (strategy <= Strategy::Sweep ? 1 : 1 + std::min(2.0, spent / 500ms));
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
    revisit(takeFirst(toSurvey_));
    break;
  case Strategy::Fault:
    run({takeFirst(faulty_)});
    break;
  case Strategy::Hint:
    run({takeFirst(hinted_)});
    break;
  case Strategy::Aim:
    run(aims_.next());
    break;
  case Strategy::Witness:
    run(witnesses_.next());
    break;
  case Strategy::Mutate:
    mutate();
    break;
  case Strategy::Fresh:
    // A stall also finds what an ordering that is wider than the truth would hide.
    run({.program = composer_.fresh(), .stallPercent = random_.percent(10) ? 5U : 0U});
  }
}

void Search::sweep() {
  const Program program = repertoire_.nextUntried();
  hasUntried_ = !program.empty();
  if (!hasUntried_)
    return;
  const Outcome outcome = run({program});
  repertoire_.judge(program, outcome, !isGuided_ || !outcome.edges.empty());
  // Work in the background, such as the kernel's own packets, may have shown all that a step does.
  if (isGuided_ && program.front().verb == Verb::Step && gains_.empty() &&
      outcome.fate == Outcome::Fate::Well && !outcome.accesses.empty())
    toSurvey_.emplace(outcome.time, Revisit{enter(program, outcome, leastMerit)});
}

void Search::revisit(Revisit visit) {
  const Program& program = corpus_[visit.entry].program;
  aims_.noteEntry(visit.entry,
                  visit.hasEdges ? survey(withLastCallAgain(program)) : run({program}));
}

Outcome Search::survey(const Program& program) {
  Outcome outcome = run({.program = program, .surveys = true});
  for (const auto& [point, context, after] : outcome.faultChances) {
    const auto name = driver_.inputs.faultPoints.find(point);
    std::set<std::uint64_t>& contexts = faultContexts_[point];
    if (name == driver_.inputs.faultPoints.end() || contexts.size() == mostContexts ||
        !contexts.insert(context).second)
      continue;
    Program faulty = program;
    faulty.push_back(faultAt(name->second, after));
    faulty_.emplace(outcome.time * contexts.size() * contexts.size(), withinLimits(faulty));
  }
  const auto affordable = static_cast<size_t>(timeForHints / (outcome.time + 1ms));
  for (int rank = 4; Program & hinted : hints_.from(program, outcome.comparisons,
                                                    std::min(affordable, mostHintsAtOnce)))
    hinted_.emplace(outcome.time * ++rank, std::move(hinted));
  return outcome;
}

void Search::mutate() {
  const size_t parent = corpus_.choose(random_);
  const Program& other = corpus_[corpus_.choose(random_)].program;
  const Program program = composer_.mutated(corpus_[parent].program, other);
  // Other values may be easier to tell in a comparison than the entry's own were.
  const Outcome outcome =
      hinted_.size() < mostHintsAtOnce && random_.percent(15) ? survey(program) : run({program});
  corpus_[parent].account.seconds += outcome.time.count();
  corpus_[parent].account.gains +=
      !gains_.empty() && !isPair(gains_.back().features.front()) ? 1 : 0;
}

Outcome Search::run(const Trial& trial) {
  if (quarantine_.holds(trial.program)) {
    // It is charged all the same, or what chose it would go on choosing it.
    const Outcome nothing{.time = quick / 4,
                          .results = std::vector<ActionResult>(trial.program.size())};
    repertoire_.charge(trial.program, nothing, 0);
    ++tally_.heldBack;
    return nothing;
  }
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
    if (outcome.fate != Outcome::Fate::EmulatorFault)
      quarantine_.blame(trial.program, outcome);
    // What it has reached stays new, for a program that leaves the guest alive.
    repertoire_.charge(trial.program, outcome, 0);
    return outcome;
  }

  aims_.noteOutcome(trial.program, outcome);
  frontier_.noteOutcome(outcome);
  const size_t known = corpus_.codeCount();
  Features added = corpus_.takeNew(featuresOf(outcome), outcome.time);
  const bool hasNewCode = corpus_.codeCount() > known;
  if (hasNewCode)
    tally_.lastGain = tally_.time;
  repertoire_.charge(trial.program, outcome,
                     isGuided_ && hasNewCode ? 1.0 / static_cast<double>(trial.program.size()) : 0);
  if (isGuided_ && !added.empty())
    gains_.push_back({trial.program, outcome, std::move(added)});
  return outcome;
}

void Search::noteMishaps(const Program& program, const Outcome& outcome) {
  history_.push_back(program);
  if (history_.size() > rememberedPrograms)
    history_.pop_front();
  if (outcome.fate == Outcome::Fate::Well && outcome.crashes.empty())
    return;
  const auto recent = history_.end() - std::ptrdiff_t(std::min(history_.size(), recentPrograms));
  Mishap mishap{.recent = {recent, history_.end()}, .earlier = {history_.begin(), recent}};
  for (size_t index = 0; index < program.size(); ++index) {
    if (outcome.results[index].wasRunning || program[index].task == 0)
      mishap.running.push_back(program[index]);
  }
  for (const Crash& crash : outcome.crashes) {
    mishap.crash = crash;
    crashes_.try_emplace(crash.title, mishap);
  }
  if (outcome.fate == Outcome::Fate::Blocked)
    stoppages_.try_emplace("left a task blocked in " + outcome.trouble, mishap);
  if (outcome.fate == Outcome::Fate::Dead && outcome.crashes.empty() && !relay_.hasGivenUp())
    stoppages_.try_emplace("made the guest hang or stop", mishap);
  if (outcome.fate == Outcome::Fate::LostDevice)
    tally_.lostDevices.insert(outcome.trouble);
  if (outcome.fate != Outcome::Fate::Well) {
    history_.clear();
    guestBegan_ = tally_.time;
  }
}

/// One slow action would make every descendant of the program slow.
void Search::splitOffQuickPart(Gain& gain) {
  Program part;
  bool doesSomething = false;
  for (size_t index = 0; const Action& action : gain.program) {
    if (gain.outcome.results[index++].time < quick) {
      part.push_back(action);
      doesSomething |= action.verb != Verb::Fail;
    }
  }
  if (!doesSomething || part.size() == gain.program.size())
    return;
  Outcome outcome = run({part});
  Features shown = common(gain.features, featuresOf(outcome));
  if (shown.empty())
    return;
  std::erase_if(gain.features,
                [&](Feature feature) { return std::ranges::binary_search(shown, feature); });
  gains_.push_front({std::move(part), std::move(outcome), std::move(shown)});
}

size_t Search::enter(const Program& program, const Outcome& outcome, double merit) {
  const size_t entry = corpus_.add(program, outcome.time, merit);
  aims_.noteEntry(entry, outcome);
  frontier_.noteEntry(entry, outcome);
  frontier_.weigh(corpus_);
  return entry;
}

void Search::followUp(size_t entry, const Outcome& outcome) {
  const Program& program = corpus_[entry].program;
  if (outcome.hadEvents && std::ranges::count(program, protocol::newcomers, &Action::file) == 0 &&
      std::ranges::count(program, Verb::Script, &Action::verb) == 0)
    hinted_.emplace(0s, inSequence(program, {{.verb = Verb::Step,
                                              .file = protocol::newcomers,
                                              .text = protocol::newcomersStep,
                                              .number = entry}}));
}

void Search::admit(Gain gain, bool trims) {
  if (trims && !isPair(gain.features.front()))
    splitOffQuickPart(gain);
  if (gain.features.empty())
    return;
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
  const size_t entry = enter(program, outcome, hasEdges ? 1 : hasOnlyPairs ? leastMerit : 0.4);
  if (!hasOnlyPairs)
    toSurvey_.emplace(outcome.time, Revisit{entry, hasEdges});
  if (hasEdges)
    followUp(entry, outcome);
}

std::vector<Program> Search::programsToStore() const {
  std::vector<Program> programs = corpus_.programs();
  programs.insert(programs.end(), stored_.begin(), stored_.end());
  return programs;
}

} // namespace lockgap::fuzz
