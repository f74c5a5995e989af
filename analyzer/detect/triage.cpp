#include "analyzer/detect/triage.h"

#include <algorithm>

namespace lockgap {
namespace {

std::pair<std::string, std::string> functionAndStruct(const Race& race) {
  return {race.offender->place().function, race.variable.substr(0, race.variable.find('.'))};
}

bool storeSameConstant(const Site& a, const Site& b) {
  return std::ranges::any_of(a.traits, [&](const std::string& trait) {
    return trait.starts_with("stores_") && b.has(trait);
  });
}

} // namespace

Triage::Triage(const std::vector<Race>& races, const FieldUse& use) : use_(use) {
  for (const Race& race : races) {
    if (!race.offender->isWrite() && race.hidden == Hidden::No)
      racyReads_[functionAndStruct(race)].insert(race.variable);
  }
}

std::set<std::string> Triage::traitsOf(const AccessClass& access, Site::Kind kind) const {
  std::set<std::string> traits = use_.traitsIn(access.site->name, access.place().function, kind);
  if (access.site->kind == kind)
    traits.insert(access.site->traits.begin(), access.site->traits.end());
  return traits;
}

bool Triage::mayDereferenceNull(const Race& race) const {
  const auto followsWhatOtherClears = [&](const AccessClass& reader, const AccessClass& writer) {
    return traitsOf(reader, Site::Kind::Read).contains("dereferenced") &&
           traitsOf(writer, Site::Kind::Write).contains("stores_null");
  };
  const std::set<std::string> reads = traitsOf(*race.offender, Site::Kind::Read);
  return (reads.contains("null_checked") && reads.contains("dereferenced")) ||
         followsWhatOtherClears(*race.offender, *race.other) ||
         followsWhatOtherClears(*race.other, *race.offender);
}

bool Triage::readsSeveralValues(const Race& race) const {
  const auto fields = racyReads_.find(functionAndStruct(race));
  return !race.offender->isWrite() && (race.offender->site->has("repeated") ||
                                       (fields != racyReads_.end() && fields->second.size() > 1));
}

std::string Triage::whyBenign(const Race& race, const std::string& missingLock) const {
  const Site& offender = *race.offender->site;
  if (race.offender->isWrite())
    return race.other->isWrite() && storeSameConstant(offender, *race.other->site)
               ? "both sides write the same value"
               : "";

  const std::set<std::string> reads = traitsOf(*race.offender, Site::Kind::Read);
  const bool isActedOn =
      reads.contains("decides") || reads.contains("used") || reads.contains("dereferenced");
  if (!isActedOn && use_.isCounter(race.variable))
    return "a statistic: nothing depends on its value";
  if (!isActedOn && reads.contains("printed") && !reads.contains("copied"))
    return "the value is only printed";
  if (!offender.has("dereferenced") && !offender.has("ends_loop") && offender.has("decides") &&
      use_.isReadUnder(race.variable, race.offender->place().function, missingLock))
    return "the function reads it again under the lock";
  if (offender.has("marked") && !offender.has("dereferenced") && !offender.has("ends_loop"))
    return "the read is marked as lockless; the write lacks WRITE_ONCE()";
  return {};
}

void Triage::assess(const Race& race, Finding& finding) const {
  finding.benignReason = whyBenign(race, finding.missingLock);
  if (!finding.benignReason.empty())
    return;
  if (mayDereferenceNull(race))
    finding.harm.push_back(Harm::NullDereference);
  if (traitsOf(*race.offender, Site::Kind::Read).contains("ends_loop"))
    finding.harm.push_back(Harm::InfiniteLoop);
  if (race.offender->isWrite())
    finding.harm.push_back(Harm::UnprotectedWrite);
  if (readsSeveralValues(race))
    finding.harm.push_back(Harm::Inconsistency);
}

} // namespace lockgap
