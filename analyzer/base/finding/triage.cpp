#include "analyzer/base/finding/triage.h"

namespace lockgap {
namespace {

bool isActedOn(const Traits& traits) {
  return traits.has(Trait::Decides) || traits.has(Trait::Used) || traits.has(Trait::Dereferenced);
}

bool mayDereferenceNull(const RaceUsage& race) {
  const auto followsWhatOtherClears = [](const SideUsage& reader, const SideUsage& writer) {
    return reader.ofReads.has(Trait::Dereferenced) && writer.ofWrites.has(Trait::StoresNull);
  };
  const Traits& reads = race.offender.ofReads;
  return (reads.has(Trait::NullChecked) && reads.has(Trait::Dereferenced)) ||
         followsWhatOtherClears(race.offender, race.other) ||
         followsWhatOtherClears(race.other, race.offender);
}

std::string whyBenign(const Finding& finding, const RaceUsage& race) {
  const Traits& access = race.offender.ofAccess;
  if (finding.accesses[0].isWrite)
    return finding.accesses[1].isWrite && access.storeSameConstant(race.other.ofAccess)
               ? "both sides write the same value"
               : "";

  const Traits& reads = race.offender.ofReads;
  if (!isActedOn(reads) && race.isCounter)
    return "a statistic: nothing depends on its value";
  if (!isActedOn(reads) && reads.has(Trait::Printed) && !reads.has(Trait::Copied))
    return "the value is only printed";
  if (access.has(Trait::Dereferenced) || access.has(Trait::EndsLoop))
    return {};
  if (access.has(Trait::Decides) && race.offenderRereadsUnderLock)
    return "the function reads it again under the lock";
  if (access.has(Trait::Marked))
    return "the read is marked as lockless; the write lacks WRITE_ONCE()";
  return {};
}

/// `readsSeveral` is whether the offender reads other fields of the struct without their lock too.
void assessHarm(const RaceUsage& race, bool readsSeveral, Finding& finding) {
  finding.benignReason = whyBenign(finding, race);
  if (!finding.benignReason.empty())
    return;
  if (mayDereferenceNull(race))
    finding.harm.push_back(Harm::NullDereference);
  if (race.offender.ofReads.has(Trait::EndsLoop))
    finding.harm.push_back(Harm::InfiniteLoop);
  if (finding.accesses[0].isWrite)
    finding.harm.push_back(Harm::UnprotectedWrite);
  else if (race.offender.ofAccess.has(Trait::Repeated) || readsSeveral)
    finding.harm.push_back(Harm::Inconsistency);
}

std::array<std::string, 3> offenderAndStruct(const Finding& finding) {
  const Frame& place = finding.accesses[0].place();
  return {place.function, place.file, finding.variable.substr(0, finding.variable.find('.'))};
}

} // namespace

bool fitsCounter(bool isWrite, const Traits& traits) {
  if (isWrite)
    return traits.has(Trait::Counts) || traits.storedConstants.contains(0) ||
           traits.has(Trait::Bulk);
  return !isActedOn(traits);
}

std::vector<Finding> triage(std::vector<UntriagedRace> races) {
  std::map<std::array<std::string, 3>, std::set<std::string>> racyReads;
  for (const auto& [finding, usage] : races) {
    if (!finding.accesses[0].isWrite && finding.hidden == Hidden::No)
      racyReads[offenderAndStruct(finding)].insert(finding.variable);
  }
  std::vector<Finding> findings;
  findings.reserve(races.size());
  for (auto& [finding, usage] : races) {
    assessHarm(usage, racyReads[offenderAndStruct(finding)].size() > 1, finding);
    findings.push_back(std::move(finding));
  }
  return findings;
}

} // namespace lockgap
