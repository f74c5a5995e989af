#include "analyzer/finding/harm.h"

#include <algorithm>

namespace lockgap {
namespace {

bool isActedOn(const Traits& traits) {
  return traits.contains("decides") || traits.contains("used") || traits.contains("dereferenced");
}

bool storeSameConstant(const Traits& a, const Traits& b) {
  return std::ranges::any_of(a, [&](const std::string& trait) {
    return trait.starts_with("stores_") && b.contains(trait);
  });
}

bool mayDereferenceNull(const RaceConduct& race) {
  const auto followsWhatOtherClears = [](const Conduct& reader, const Conduct& writer) {
    return reader.ofReads.contains("dereferenced") && writer.ofWrites.contains("stores_null");
  };
  const Traits& reads = race.offender.ofReads;
  return (reads.contains("null_checked") && reads.contains("dereferenced")) ||
         followsWhatOtherClears(race.offender, race.other) ||
         followsWhatOtherClears(race.other, race.offender);
}

std::string whyBenign(const RaceConduct& race) {
  const Traits& access = race.offender.ofAccess;
  if (race.offender.isWrite)
    return race.other.isWrite && storeSameConstant(access, race.other.ofAccess)
               ? "both sides write the same value"
               : "";

  const Traits& reads = race.offender.ofReads;
  if (!isActedOn(reads) && race.isCounter)
    return "a statistic: nothing depends on its value";
  if (!isActedOn(reads) && reads.contains("printed") && !reads.contains("copied"))
    return "the value is only printed";
  if (access.contains("dereferenced") || access.contains("ends_loop"))
    return {};
  if (access.contains("decides") && race.offenderRereadsUnderLock)
    return "the function reads it again under the lock";
  if (access.contains("marked"))
    return "the read is marked as lockless; the write lacks WRITE_ONCE()";
  return {};
}

} // namespace

bool fitsCounter(bool isWrite, const Traits& traits) {
  if (isWrite)
    return traits.contains("counts") || traits.contains("stores_0") || traits.contains("bulk");
  return !isActedOn(traits);
}

void assessHarm(const RaceConduct& race, Finding& finding) {
  finding.benignReason = whyBenign(race);
  if (!finding.benignReason.empty())
    return;
  const Conduct& offender = race.offender;
  if (mayDereferenceNull(race))
    finding.harm.push_back(Harm::NullDereference);
  if (offender.ofReads.contains("ends_loop"))
    finding.harm.push_back(Harm::InfiniteLoop);
  if (offender.isWrite)
    finding.harm.push_back(Harm::UnprotectedWrite);
  else if (offender.ofAccess.contains("repeated") || race.offenderReadsSeveral)
    finding.harm.push_back(Harm::Inconsistency);
}

} // namespace lockgap
