#include "analyzer/detect/races.h"

#include "analyzer/detect/explanation.h"
#include "analyzer/detect/safe_patterns.h"
#include "analyzer/detect/triage.h"
#include "analyzer/log/limits.h"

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
    return std::tuple(access.isVague(), site.has("nearby"), size, site.has("vague"),
                      site.has("bulk"), std::string_view(*access.field));
  };
  return vagueness(a) <= vagueness(b) ? *a.field : *b.field;
}

Hidden whyHidden(const AccessClass& a, const AccessClass& b) {
  const auto isDeclared = [](const AccessClass& access) {
    return access.isDeclared || access.site->has("awaited");
  };
  if (isDeclared(a) || isDeclared(b) || (a.site->has("marked") && b.site->has("marked")))
    return Hidden::Declared;
  if (a.site->has("statistics") || b.site->has("statistics"))
    return Hidden::Statistics;
  return a.locks.empty() && b.locks.empty() ? Hidden::NoLock : Hidden::No;
}

/// How well an access keeps to the way that its field is locked elsewhere.
auto compliance(const AccessClass& access, const std::string& field, const FieldUse& use) {
  std::pair<bool, unsigned> best{false, 0};
  for (const Hold& hold : access.locks) {
    if (!(hold.isShared && access.isWrite()))
      best = std::max(best, {!hold.isCores(), use.sitesUnder(field, *hold.name)});
  }
  return std::tuple(!access.locks.empty(), best, access.site->has("marked"), !access.isWrite(),
                    access.place().line);
}

Race raceOf(const Meeting& meeting, const Trace& trace, const FieldUse& use) {
  Race race{variableOf(*meeting.earlier, *meeting.later), meeting.earlier, meeting.later};
  if (compliance(*race.other, race.variable, use) < compliance(*race.offender, race.variable, use))
    std::swap(race.offender, race.other);
  if (race.offender->site->bitCount != 0)
    race.variable = race.offender->site->name;

  race.hidden = whyHidden(*race.offender, *race.other);
  if ((meeting.flags & LOCKGAP_MET_WITNESSED) != 0)
    race.evidence = Evidence::Witnessed;
  else if (trace.overlapped(*race.offender->path, *race.other->path))
    race.evidence = Evidence::Overlapped;
  return race;
}

/// Of the races that make up one finding, the smallest is the one to show.
auto preference(const Race& race) {
  const auto isDrivers = [](const Hold& hold) { return !hold.isCores(); };
  return std::tuple(race.hidden != Hidden::No, -static_cast<int>(race.evidence),
                    std::ranges::none_of(race.other->locks, isDrivers), !race.offender->isWrite(),
                    !race.other->isWrite(), race.offender->locks.size(),
                    race.offender->place().line, race.other->place().line,
                    race.offender->path->depth + race.other->path->depth);
}

Access describe(const AccessClass& access, const Trace& trace) {
  constexpr std::array contexts{"task", "softirq", "hardirq", "nmi"};
  Access described;
  described.isWrite = access.isWrite();
  described.context = contexts.at(access.level);
  described.callPath = access.frames();
  described.helper = access.site->helper;
  if (const auto& slots = trace.slotsOf(*access.path->root().function); !slots.empty())
    described.entryPoint = slots.front()->name;
  for (const Hold& hold : access.locks) {
    HeldLock lock{*hold.name, hold.isShared, std::nullopt};
    if (!hold.isCores())
      lock.takenAt =
          hold.site->frames.empty() ? Frame{hold.site->helper, "", 0} : hold.site->frames.front();
    described.locks.push_back(std::move(lock));
  }
  return described;
}

using FindingKey = std::tuple<std::string, std::string, std::string>;

FindingKey keyOf(const Race& race) {
  const auto [first, second] =
      std::minmax(race.offender->place().function, race.other->place().function);
  return {race.variable, first, second};
}

} // namespace

std::vector<Detection> detectRaces(const Trace& trace) {
  const FieldUse use(trace);
  std::map<FindingKey, std::vector<Race>> groups;
  for (const Meeting& meeting : racingMeetings(trace)) {
    Race race = raceOf(meeting, trace, use);
    groups[keyOf(race)].push_back(std::move(race));
    if (groups.size() > maxFindings)
      throw pastLimit(trace.name(), maxFindings, "races");
  }

  std::vector<Race> shown;
  std::vector<Detection> detections;
  for (const auto& [key, races] : groups) {
    const Race& best = shown.emplace_back(*std::ranges::min_element(races, {}, preference));
    Detection& detection = detections.emplace_back();
    for (const Race& race : races) {
      if (race.hidden == best.hidden)
        detection.sitePairs.insert(std::minmax(race.offender->siteId, race.other->siteId));
    }
  }

  const Triage triage(shown, use);
  for (size_t i = 0; i < shown.size(); ++i) {
    const Race& race = shown[i];
    Finding& finding = detections[i].finding;
    finding.variable = race.variable;
    finding.evidence = race.evidence;
    finding.hidden = race.hidden;
    finding.accesses = {describe(*race.offender, trace), describe(*race.other, trace)};
    finding.guard = use.guardOf(race.variable);
    finding.missingLock = missingLock(race, use);
    finding.explanation = explain(race);
    triage.assess(race, finding);
  }
  return detections;
}

} // namespace lockgap
