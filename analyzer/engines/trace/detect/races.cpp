#include "analyzer/engines/trace/detect/races.h"

#include "analyzer/engines/trace/detect/explanation.h"
#include "analyzer/engines/trace/detect/filters.h"
#include "analyzer/engines/trace/log/limits.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace lockgap {
namespace {

/// The bytes that both sides touched are those of the narrower access.
const std::string& variableOf(const AccessClass& a, const AccessClass& b) {
  const auto vagueness = [](const AccessClass& access) {
    const Site& site = *access.site;
    const std::uint64_t size = site.size == 0 ? UINT64_MAX : site.size;
    return std::tuple(access.isVague(), site.has(Trait::Nearby), size, site.has(Trait::Vague),
                      site.has(Trait::Bulk), std::string_view(*access.field));
  };
  return vagueness(a) <= vagueness(b) ? *a.field : *b.field;
}

/// How well an access keeps to the way that its field is locked elsewhere.
auto compliance(const AccessClass& access, const std::string& field, const FieldIndex& use) {
  std::pair<bool, unsigned> best{false, 0};
  for (const Hold& hold : access.locks) {
    if (!(hold.isShared && access.isWrite()))
      best = std::max(best, {!hold.isCores(), use.sitesUnder(field, *hold.name)});
  }
  return std::tuple(!access.locks.empty(), best, access.site->has(Trait::Marked), !access.isWrite(),
                    access.place().line);
}

Race raceOf(const RaceCandidate& candidate, const Trace& trace, const FieldIndex& use) {
  Race race{variableOf(*candidate.earlier, *candidate.later), candidate.earlier, candidate.later};
  if (compliance(*race.other, race.variable, use) < compliance(*race.offender, race.variable, use))
    std::swap(race.offender, race.other);
  if (race.offender->site->bitCount != 0)
    race.variable = race.offender->site->name;

  if ((candidate.flags & LOCKGAP_CANDIDATE_WITNESSED) != 0)
    race.evidence = Evidence::Witnessed;
  else if (trace.overlapped(*race.offender->path, *race.other->path))
    race.evidence = Evidence::Overlapped;
  return race;
}

RaceUsage usageOf(const Race& race, const FieldIndex& use) {
  const auto sideOf = [&](const AccessClass& access) {
    const std::string& function = access.place().function;
    return use.usageOf(*access.field)
        .around(function, function, access.isWrite(), access.site->traits);
  };
  RaceUsage usage{
      sideOf(*race.offender), sideOf(*race.other), use.usageOf(race.variable).all(),
      use.isReadAgainUnder(race.variable, race.offender->place(), missingLock(race, use))};
  if (race.other->site->bitCount != 0)
    usage.anywhere.merge(use.usageOf(*race.other->field).all());
  return usage;
}

/// A sort key: of the races that make up one finding, the first is the one to show. A marked write
/// is often one step of a lock-free protocol, which the plain read before it decides on.
auto preference(const Race& race, Severity severity) {
  const auto isDrivers = [](const Hold& hold) { return !hold.isCores(); };
  return std::tuple(race.hidden, severity, -static_cast<int>(race.evidence),
                    std::ranges::none_of(race.other->locks, isDrivers),
                    race.offender->site->has(Trait::Marked) || race.other->site->has(Trait::Marked),
                    !race.offender->isWrite(), !race.other->isWrite(), race.offender->locks.size(),
                    race.offender->place().line, race.other->place().line,
                    race.offender->path->depth + race.other->path->depth);
}

Access describe(const AccessClass& access, const Trace& trace) {
  constexpr std::array contexts{"task", "softirq", "hardirq", "nmi"};
  Access described;
  described.isWrite = access.isWrite();
  described.context = contexts.at(access.level);
  described.callPath = access.frames();
  described.observedLocks = access.observed;
  described.field = *access.field;
  described.traits = access.site->traits;
  described.helper = access.site->helper;
  if (const auto& callbacks = trace.callbacksOf(*access.path->root().function); !callbacks.empty())
    described.entryPoint = callbacks.front()->name;
  for (const Hold& hold : access.locks) {
    HeldLock lock{*hold.name, hold.isShared, std::nullopt};
    if (hold.isCores())
      lock.isChecked = trace.checksPromises() && !hold.site->has(Trait::Unchecked);
    else
      lock.takenAt =
          hold.site->frames.empty() ? Frame{hold.site->helper, "", 0} : hold.site->frames.front();
    described.locks.push_back(std::move(lock));
  }
  return described;
}

Proof proofOf(const Race& race, const Trace& trace) {
  if (race.evidence == Evidence::Witnessed)
    return Proof::Witnessed;
  if (race.hidden == Hidden::Refuted)
    return Proof::Refuted;
  const bool isTried = race.hidden == Hidden::No || race.hidden == Hidden::UnknownCallback;
  return isTried && trace.hasTrials() ? Proof::TooFewChances : Proof::NotTried;
}

UntriagedRace findingOf(const Race& race, const Trace& trace, const FieldIndex& use) {
  const Finding finding{.variable = race.variable,
                        .evidence = race.evidence,
                        .accesses = {describe(*race.offender, trace), describe(*race.other, trace)},
                        .missingLock = missingLock(race, use),
                        .explanation = explain(race),
                        .guard = use.guardOf(race.variable),
                        .hidden = race.hidden,
                        .proof = proofOf(race, trace)};
  return {finding, usageOf(race, use)};
}

using FindingKey = std::tuple<std::string, std::string, std::string>;

FindingKey keyOf(const Race& race) {
  const auto [first, second] =
      std::minmax(race.offender->place().function, race.other->place().function);
  return {race.variable, first, second};
}

} // namespace

std::vector<Detection> detectRaces(const Trace& trace) {
  const FieldIndex use(trace);
  std::map<FindingKey, std::vector<Race>> groups;
  const Filters filters(trace);
  for (const RaceCandidate& candidate : trace.candidates()) {
    Race race = raceOf(candidate, trace, use);
    race.hidden = filters.whyHidden(candidate);
    groups[keyOf(race)].push_back(std::move(race));
    if (groups.size() > maxFindings)
      throw pastLimit(trace.name(), maxFindings, "races");
  }

  std::vector<UntriagedRace> shown;
  std::vector<Detection> detections;
  for (const auto& [key, races] : groups) {
    // Many races differ only in their call paths.
    std::map<std::pair<const Site*, const Site*>, Severity> severities;
    const Race& best = *std::ranges::min_element(races, {}, [&](const Race& race) {
      const auto [severity, isNew] =
          severities.try_emplace({race.offender->site, race.other->site});
      if (isNew)
        severity->second = assess(usageOf(race, use)).severity;
      return preference(race, severity->second);
    });
    shown.push_back(findingOf(best, trace, use));
    Detection& detection = detections.emplace_back();
    for (const Race& race : races) {
      if (race.hidden == best.hidden)
        detection.sitePairs.insert(std::minmax(race.offender->siteId, race.other->siteId));
    }
  }

  for (size_t index = 0; Finding & finding : triage(std::move(shown)))
    detections[index++].finding = std::move(finding);
  return detections;
}

} // namespace lockgap
