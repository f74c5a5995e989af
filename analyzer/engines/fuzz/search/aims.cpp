#include "analyzer/engines/fuzz/search/aims.h"

#include <algorithm>
#include <utility>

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
constexpr size_t mostOtherWays = 6;

} // namespace

Aims::Aims(const Driver& driver, const std::vector<Finding>& suspects, const Corpus& corpus)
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
        if (driver.sites[a].name == driver.sites[b].name)
          suspected_.insert(std::minmax(a, b));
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

void Aims::addAimsOf(std::uint32_t id, const Reach& reach) {
  const Site& site = driver_.sites[id];
  size_t paired = 0;
  for (const std::uint32_t otherId : reachedOfField_[site.name]) {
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
            isSuspected  ? suspectWorth
            : isUnlocked ? unlockedWorth
                         : otherLockWorth);
    }
    const size_t otherEntry = reaches_[otherId].front().entry;
    if (other.kind == Site::Kind::Read && other.has(Trait::Decides))
      add({reach.entry, otherEntry, Order::Sequence}, sites, dependencyWorth);
    if (site.kind == Site::Kind::Read && site.has(Trait::Decides))
      add({otherEntry, reach.entry, Order::Sequence}, sites, dependencyWorth);
  }
}

bool Aims::isBetter(const Reach& reach, const Reach& known) const {
  return reach.isRepeated == known.isRepeated
             ? corpus_[reach.entry].time * 3 < corpus_[known.entry].time
             : reach.isRepeated;
}

void Aims::noteEntry(size_t entry, const Outcome& outcome) {
  std::set<std::uint32_t> sites;
  for (const auto& [id, outermost, lock] : outcome.accesses) {
    // A module that was loaded on demand has ids beyond the table.
    if (std::max(id, lock) >= driver_.sites.size() || driver_.sites[id].frames.empty())
      continue;
    std::map<size_t, bool>& entries = entriesAt_[id];
    if (sites.insert(id).second)
      entries.insert_or_assign(entry, entries.contains(entry));
    const Reach reach{entry, driver_.sites[lock].name, entries[entry]};
    std::vector<Reach>& reaches = reaches_[id];
    if (reaches.empty())
      reachedOfField_[driver_.sites[id].name].push_back(id);
    const auto known = std::ranges::find(reaches, reach.lock, &Reach::lock);
    if (known == reaches.end())
      reaches.push_back(reach);
    else if (!isBetter(reach, *known) || std::exchange(*known, reach).entry == entry)
      continue;
    addAimsOf(id, reach);
  }
}

void Aims::noteOutcome(const Program& program, const Outcome& outcome) {
  for (const auto& [sites, hasLock] : outcome.candidates) {
    if (sites.second >= driver_.sites.size())
      continue;
    const bool frees = driver_.sites[sites.first].has(Trait::Frees) ||
                       driver_.sites[sites.second].has(Trait::Frees);
    if (!hasLock && !frees)
      continue;
    const auto [known, isNew] = candidates_.try_emplace(sites);
    Shown& shown = known->second;
    if (isNew)
      shown.first = program;
    // A slow action counts as several.
    const double size = static_cast<double>(program.size()) + outcome.time / 200ms;
    if (isNew || size < shown.size) {
      shown.smallest = program;
      shown.size = size;
    }
  }
}

double Aims::promiseOf(const Key& key, const Aim& aim) const {
  constexpr Seconds overhead = 20ms;
  const Seconds time = corpus_[std::get<0>(key)].time + corpus_[std::get<1>(key)].time + overhead;
  return std::sqrt(std::max(0.0, aim.worth)) / time.count();
}

Trial Aims::next() {
  for (;;) {
    const auto best = std::ranges::max_element(
        open_, {}, [&](const auto& each) { return promiseOf(each.first, each.second); });
    const auto [first, second, order] = best->first;
    Aim& aim = best->second;
    // Its worth is brought up to date only now, and then another may be the best.
    const auto met = std::erase_if(aim.pairs, [&, order = order](const auto& pair) {
      const bool hasMet = order == Order::Parallel
                              ? candidates_.contains(pair.first) || tries_[{pair.first, order}] >= 3
                              : tries_[{pair.first, order}] >= 2;
      aim.worth -= hasMet ? pair.second : 0;
      return hasMet;
    });
    if (aim.pairs.empty() && open_.size() > 1) {
      open_.erase(best);
      continue;
    }
    if (met > 0)
      continue;

    const Program& one = corpus_[first].program;
    const Program& other = corpus_[second].program;
    // Some races need one file, and some two.
    Trial trial{order == Order::Sequence
                    ? inSequence(one, other)
                    : inParallel(one, tried_.size() % 2 == 0 ? other : apart(other))};
    for (const auto& [sites, worth] : aim.pairs) {
      ++tries_[{sites, order}];
      if (worth == suspectWorth)
        trial.planned.push_back(sites);
    }
    // A second round meets what the first has left in the shadow.
    if (order == Order::Parallel)
      trial.repeatsFor = trial.planned.empty() ? 5ms : 60ms;
    trial.stallPercent = trial.planned.empty() ? 0 : 5;
    tried_.insert(best->first);
    open_.erase(best);
    return trial;
  }
}

std::vector<Program> Aims::programsReaching(std::uint32_t site) const {
  const auto found = reaches_.find(site);
  // A timer, or the driver's loading and unloading, needs no action.
  if (found == reaches_.end() || found->second.empty())
    return {{{.verb = Verb::Pause, .number = 20}}};
  std::vector<Program> programs;
  for (const Reach& reach : found->second)
    programs.push_back(corpus_[reach.entry].program);
  return programs;
}

/// The quickest way to a site may be one that shuts the other side out, as by a lock of the core.
std::vector<Program> Aims::otherWaysTo(std::uint32_t site) const {
  std::multimap<std::pair<size_t, Seconds>, size_t> ways;
  if (const auto found = entriesAt_.find(site); found != entriesAt_.end()) {
    for (const auto& [entry, isRepeated] : found->second) {
      const Program& program = corpus_[entry].program;
      if (isRepeated || (program.size() == 1 && program.front().verb == Verb::Step))
        ways.emplace(std::pair(program.size(), corpus_[entry].time), entry);
    }
  }
  std::vector<Program> programs;
  for (const auto& [cost, entry] : ways) {
    if (programs.size() < mostOtherWays)
      programs.push_back(corpus_[entry].program);
  }
  return programs;
}

std::vector<Program> Aims::leadsTo(const std::set<SitePair>& pairs) const {
  std::vector<const Shown*> shown;
  for (const SitePair& sites : pairs) {
    if (const auto found = candidates_.find(sites); found != candidates_.end())
      shown.push_back(&found->second);
  }
  std::ranges::stable_sort(shown, {}, &Shown::size);
  std::vector<Program> leads;
  const auto add = [&](const Program& lead) {
    if (std::ranges::count(leads, lead) == 0)
      leads.push_back(lead);
  };
  if (!shown.empty()) {
    add(shown.front()->smallest);
    add(shown.front()->first);
  }
  for (const auto& [site, otherSite] : pairs) {
    for (const Program& one : programsReaching(site)) {
      for (const Program& other : programsReaching(otherSite)) {
        add(inParallel(one, other));
        add(inParallel(one, apart(other)));
      }
    }
  }
  for (const auto& [site, otherSite] : pairs) {
    for (const Program& one : otherWaysTo(site))
      add(inParallel(one, programsReaching(otherSite).front()));
    for (const Program& other : otherWaysTo(otherSite))
      add(inParallel(programsReaching(site).front(), other));
  }
  return leads;
}

} // namespace lockgap::fuzz
