#include "analyzer/engines/fuzz/search/aims.h"

#include <algorithm>

namespace lockgap::fuzz {
namespace {

using namespace std::chrono_literals;

constexpr double suspectWorth = 20;
/// One side has no lock, or another lock.
constexpr double unlockedWorth = 3;
constexpr double otherLockWorth = 1;
/// One writes what the other decides on, so it may open new code.
constexpr double dependencyWorth = 1;
/// For a field that is used everywhere, more pairs say nothing new.
constexpr size_t mostPartners = 48;
/// A few stalls of the runtime's.
constexpr auto witnessingTime = 200ms;

} // namespace

Aims::Aims(const Driver& driver, const std::vector<Finding>& suspects, Corpus& corpus)
    : driver_(driver), corpus_(corpus) {
  std::map<std::pair<std::string, unsigned>, std::vector<std::uint32_t>> sitesAt;
  for (std::uint32_t id = 0; const Site& site : driver.sites) {
    if (site.isAccess() && !site.frames.empty())
      sitesAt[{site.frames.front().function, site.frames.front().line}].push_back(id);
    ++id;
  }
  for (const Finding& suspect : suspects) {
    const auto& [one, other] = suspect.accesses;
    for (const std::uint32_t a : sitesAt[{one.place().function, one.place().line}]) {
      for (const std::uint32_t b : sitesAt[{other.place().function, other.place().line}]) {
        if (driver.sites[a].name != driver.sites[b].name)
          continue;
        suspected_.insert(std::minmax(a, b));
        awaited_[one.place().function].insert(a);
        awaited_[other.place().function].insert(b);
      }
    }
  }
}

bool Aims::isTolerated(SitePair sites) const {
  const Site& a = driver_.sites[sites.first];
  const Site& b = driver_.sites[sites.second];
  return (a.has(Trait::Marked) && b.has(Trait::Marked)) || a.has(Trait::Statistics) ||
         b.has(Trait::Statistics);
}

void Aims::add(Key key, SitePair sites, double worth) {
  auto& [first, second, order] = key;
  if (order == Order::Parallel && second < first)
    std::swap(first, second);
  if (tried_.contains(key))
    return;
  Aim& aim = open_[key];
  if (aim.pairs.emplace(sites, worth).second)
    aim.worth += worth;
}

void Aims::noteReach(std::uint32_t id, const Reach& reach) {
  const Site& site = driver_.sites[id];
  std::vector<std::uint32_t>& partners = reachedOfField_[site.name];
  if (reaches_[id].empty())
    partners.push_back(id);
  reaches_[id].push_back(reach);
  size_t paired = 0;
  for (const std::uint32_t otherId : partners) {
    const Site& other = driver_.sites[otherId];
    const SitePair sites = std::minmax(id, otherId);
    const bool isSuspected = suspected_.contains(sites);
    if ((site.kind == Site::Kind::Read && other.kind == Site::Kind::Read) ||
        (!isSuspected && (site.has(Trait::Vague) || ++paired > mostPartners)))
      continue;
    for (const Reach& partner : reaches_[otherId]) {
      const bool isUnlocked = reach.lock.empty() || partner.lock.empty();
      if (isSuspected || (reach.lock != partner.lock && !isTolerated(sites)))
        add({reach.entry, partner.entry, Order::Parallel}, sites,
            isSuspected ? suspectWorth : isUnlocked ? unlockedWorth : otherLockWorth);
    }
    const size_t otherEntry = reaches_[otherId].front().entry;
    if (other.kind == Site::Kind::Read && other.has(Trait::Decides))
      add({reach.entry, otherEntry, Order::Sequence}, sites, dependencyWorth);
    if (site.kind == Site::Kind::Read && site.has(Trait::Decides))
      add({otherEntry, reach.entry, Order::Sequence}, sites, dependencyWorth);
  }
}

void Aims::noteEntry(size_t entry, const Outcome& outcome) {
  std::set<std::string> functions;
  for (const auto& [id, outermost, lock] : outcome.accesses) {
    // A module that was loaded on demand has ids beyond the table.
    if (std::max(id, lock) >= driver_.sites.size() || driver_.sites[id].frames.empty())
      continue;
    const std::string& function = driver_.sites[id].frames.front().function;
    functions.insert(function);
    if (const auto awaited = awaited_.find(function); awaited != awaited_.end())
      awaited->second.erase(id);
    const Reach reach{entry, driver_.sites[lock].name};
    const auto known = std::ranges::find(reaches_[id], reach.lock, &Reach::lock);
    if (known == reaches_[id].end())
      noteReach(id, reach);
    else if (corpus_[entry].time * 2 < corpus_[known->entry].time)
      known->entry = entry;
  }
  // One that gets into a suspect's function, but not yet to its access, is nearly there.
  if (std::ranges::any_of(functions, [&](const std::string& function) {
        return awaited_.contains(function) && !awaited_[function].empty();
      }))
    corpus_[entry].account.worth *= 2;
}

void Aims::noteOutcome(const Program& program, const Outcome& outcome) {
  bool isWorthWitnessing = false;
  for (const auto& [sites, hasLock] : outcome.candidates) {
    if (sites.second >= driver_.sites.size())
      continue;
    const bool frees =
        driver_.sites[sites.first].has(Trait::Frees) || driver_.sites[sites.second].has(Trait::Frees);
    if (!hasLock && !frees)
      continue;
    const auto [known, isNew] = candidates_.try_emplace(sites);
    Shown& shown = known->second;
    if (isNew)
      shown.first = program;
    if (isNew || outcome.time < shown.time) {
      shown.quickest = program;
      shown.time = outcome.time;
    }
    isWorthWitnessing |= isNew && !isTolerated(sites);
  }
  if (isWorthWitnessing)
    toWitness_.push_back(program);
}

double Aims::promiseOf(const Key& key, const Aim& aim) const {
  constexpr Seconds overhead = 20ms;
  const Seconds time = corpus_[std::get<0>(key)].time + corpus_[std::get<1>(key)].time + overhead;
  return aim.worth / std::sqrt(time.count());
}

Trial Aims::next(Random& random) {
  if (!toWitness_.empty() && (open_.empty() || random.percent(25))) {
    Trial trial{std::move(toWitness_.front()), witnessingTime};
    toWitness_.pop_front();
    return trial;
  }
  for (;;) {
    const auto best = std::ranges::max_element(
        open_, {}, [&](const auto& each) { return promiseOf(each.first, each.second); });
    const auto [first, second, order] = best->first;
    Aim& aim = best->second;
    // Its worth is brought up to date only now, and then another may be the best.
    const auto met = std::erase_if(aim.pairs, [&, order = order](const auto& pair) {
      const bool hasMet = order == Order::Parallel && candidates_.contains(pair.first);
      aim.worth -= hasMet ? pair.second : 0;
      return hasMet;
    });
    if (met > 0)
      continue;

    Trial trial{order == Order::Sequence ? inSequence(corpus_[first].program, corpus_[second].program)
                                         : inParallel(corpus_[first].program, corpus_[second].program)};
    for (const auto& [sites, worth] : aim.pairs) {
      if (worth == suspectWorth)
        trial.planned.push_back(sites);
    }
    // A second round meets what the first has left in the shadow.
    if (order == Order::Parallel)
      trial.repeatsFor = trial.planned.empty() ? 10ms : witnessingTime;
    tried_.insert(best->first);
    open_.erase(best);
    return trial;
  }
}

std::vector<Program> Aims::leadsTo(SitePair sites) const {
  std::vector<Program> leads;
  if (const auto shown = candidates_.find(sites); shown != candidates_.end())
    leads = {shown->second.quickest, shown->second.first};
  const auto reachesOf = [&](std::uint32_t site) {
    std::vector<Program> programs;
    if (const auto found = reaches_.find(site); found != reaches_.end()) {
      for (const Reach& reach : found->second)
        programs.push_back(corpus_[reach.entry].program);
    }
    // A timer, or the driver's loading and unloading, needs no action.
    return programs.empty() ? std::vector<Program>{{{.verb = Verb::Pause, .number = 20}}} : programs;
  };
  for (const Program& one : reachesOf(sites.first)) {
    for (const Program& other : reachesOf(sites.second))
      leads.push_back(inParallel(one, other));
  }
  return leads;
}

} // namespace lockgap::fuzz
