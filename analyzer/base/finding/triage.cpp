#include "analyzer/base/finding/triage.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap {
namespace {

using MaybeAssessment = std::optional<Assessment>;

bool hasAny(const Traits& traits, std::initializer_list<Trait> wanted) {
  return std::ranges::any_of(wanted, [&](Trait trait) { return traits.has(trait); });
}

bool isActedOn(const Traits& traits) {
  return hasAny(traits,
                {Trait::Decides, Trait::Used, Trait::Dereferenced, Trait::Indexes, Trait::Freed});
}

/// An atomic operation loses no update, but a plain one beside it can undo it.
bool canLoseUpdate(const SideUsage& writer) {
  const Traits& write = writer.ofAccess;
  return !(write.has(Trait::Marked) && write.has(Trait::Updates)) &&
         hasAny(write, {Trait::Counts, Trait::Updates, Trait::SetsBits, Trait::BitField});
}

/// For what drivers often do safely, by taking turns in a way that the source does not show.
Severity ifTheyMeet(const RaceUsage& race) {
  return race.mayTakeTurns ? Severity::Unclear : Severity::Harmful;
}

/// In a reason, {0} is the first side's function and {1} the second's.
Assessment because(Severity severity, const char* reason, const SideUsage& first,
                   const SideUsage& second, std::optional<Harm> harm = std::nullopt) {
  return {severity,
          fmt::format(fmt::runtime(reason), first.function + "()",
                      first.function == second.function ? "another call of it"
                                                        : second.function + "()"),
          harm};
}

Assessment assessFollowedPointer(const SideUsage& reader, const SideUsage& writer,
                                 const RaceUsage& race) {
  const Traits& read = reader.ofAccess;
  const auto say = [&](Severity severity, const char* reason, std::optional<Harm> harm = {}) {
    return because(severity, reason, reader, writer, harm);
  };
  // That is how rcu_dereference() reads, and then the free waits for the reader.
  if (read.has(Trait::Marked))
    return say(Severity::Unclear, "{0} follows the pointer after a marked read, which is safe only "
                                  "if its target outlives the change by {1}");
  if (read.has(Trait::Link))
    return say(Severity::Harmful, "{0} follows the list while {1} changes it", Harm::UseAfterFree);
  if (writer.ofReads.has(Trait::Freed))
    return say(Severity::Harmful,
               "{0} follows the pointer while {1} changes it and frees its target",
               Harm::UseAfterFree);
  if (!writer.ofWrites.has(Trait::StoresNull) && race.anywhere.has(Trait::StoresNull))
    return say(ifTheyMeet(race),
               "{0} follows the pointer while {1} sets it, and the driver also clears it",
               Harm::UninitializedUse);
  if (!writer.ofWrites.has(Trait::StoresNull))
    return say(Severity::Unclear, "{0} follows the pointer while {1} sets it");
  if (read.has(Trait::Refetched))
    return say(Severity::Harmful,
               "{0} checks the pointer and reads it again to follow it, and {1} "
               "may clear it in between",
               Harm::NullDereference);
  return say(Severity::Harmful, "{0} follows the pointer while {1} clears it",
             read.has(Trait::NullChecked) ? Harm::Inconsistency : Harm::NullDereference);
}

Assessment assessRead(const SideUsage& reader, const SideUsage& writer, const RaceUsage& race) {
  const Traits& read = reader.ofAccess;
  const auto say = [&](Severity severity, const char* reason, std::optional<Harm> harm = {}) {
    return because(severity, reason, reader, writer, harm);
  };
  if (read.has(Trait::Freed) && race.mayTakeTurns)
    return say(Severity::Unclear, "the pointer that {0} reads is freed, and {1} changes it, which "
                                  "is safe only if they take turns");
  if (read.has(Trait::Freed))
    return say(Severity::Harmful, "the pointer that {0} reads is freed, while {1} changes it",
               Harm::UseAfterFree);
  if (read.has(Trait::Dereferenced))
    return assessFollowedPointer(reader, writer, race);
  if (!isActedOn(read) && !read.has(Trait::Rewritten))
    return say(Severity::Benign,
               read.has(Trait::Copied) ? "{0} only copies the value" : "{0} only prints the value");
  if (read.has(Trait::Refetched))
    return say(Severity::Harmful,
               "{0} checks the value and then relies on a second read, and {1} "
               "may change it in between",
               Harm::Inconsistency);
  if (read.has(Trait::EndsLoop) && !read.has(Trait::Marked))
    return say(Severity::Harmful,
               "{0} waits for the value in a loop, and the compiler may read it "
               "only once",
               Harm::InfiniteLoop);
  if (&reader == &race.offender && read.has(Trait::Decides) && race.offenderRereadsUnderLock)
    return say(Severity::Benign, "{0} reads it again under the lock");
  if (read.has(Trait::Rewritten) && isActedOn(race.anywhere))
    return say(ifTheyMeet(race), "{0} writes back what it makes of the value, which can undo the "
                                 "write in {1}, and the driver acts on it later");
  if (read.has(Trait::ToDevice))
    return say(Severity::Harmful,
               "{0} can give the device the old value after {1} has stored a new one",
               Harm::Inconsistency);
  if (read.has(Trait::Sizes) && !read.has(Trait::Marked))
    return say(ifTheyMeet(race), "{0} takes a length from the value, while {1} changes it",
               Harm::Inconsistency);
  if (read.isReadThenWrite())
    return say(Severity::Unclear,
               "{0} writes the field depending on a value that {1} may have changed");
  if (read.has(Trait::Marked))
    return say(Severity::Benign,
               "{0} marks its read as lockless, and the write in {1} is not marked");
  if (read.has(Trait::Indexes))
    return say(Severity::Unclear, "{0} uses the value as an index while {1} changes it");
  if (read.has(Trait::GuardsDevice))
    return say(Severity::Unclear,
               "{0} decides by the value what to tell the device, while {1} changes it");
  if (read.has(Trait::GuardsWrite) && !race.isAlone)
    return say(Severity::Unclear, "{0} decides by the value what to write, while {1} changes it");
  return say(Severity::Benign,
             read.has(Trait::Decides)
                 ? "{0} tests the value, and acts on either the old or the new one"
                 : "{0} passes on either the old value or the new one");
}

MaybeAssessment assessLostUpdate(const SideUsage& updater, const SideUsage& writer,
                                 const RaceUsage& race) {
  const Traits& update = updater.ofAccess;
  const auto say = [&](Severity severity, const char* reason) {
    return because(severity, reason, updater, writer);
  };
  if (!canLoseUpdate(updater) && !update.isReadThenWrite())
    return std::nullopt;
  if (!isActedOn(race.anywhere))
    return say(Severity::Benign,
               update.has(Trait::Counts)
                   ? "a statistic: a count may be lost, but nothing in the driver depends on it"
                   : "an update may be lost, but the driver at most copies or prints the value");
  if (update.has(Trait::BitField))
    return say(Severity::Harmful,
               "{0} writes back the whole word of bit-fields, which can undo the "
               "write in {1}, and the driver acts on them later");
  if (!canLoseUpdate(updater) && !update.has(Trait::Rewritten) &&
      writer.ofAccess.has(Trait::TestedAndSet))
    return say(ifTheyMeet(race),
               "{0} and {1} each test the field and then set it, so both may go on");
  if (race.mayTakeTurns && !canLoseUpdate(race.offender) &&
      !race.offender.ofAccess.has(Trait::Rewritten))
    return say(Severity::Unclear, "the write in {0} depends on an earlier read, and can undo the "
                                  "one in {1} unless they take turns");
  if (!canLoseUpdate(updater) && !update.has(Trait::Rewritten))
    return say(Severity::Unclear, "{0} tests the field and then sets it, and {1} may write it in "
                                  "between");
  if (!canLoseUpdate(updater))
    return say(ifTheyMeet(race), "{0} reads the field and then writes it, which can undo the write "
                                 "in {1}, and the driver acts on it later");
  if (update.has(Trait::Counts) && !hasAny(race.anywhere, {Trait::Decides, Trait::Indexes}))
    return say(Severity::Unclear,
               "{0} can undo the write in {1} as it counts, and the count is passed on");
  return say(Severity::Harmful, "the read-modify-write in {0} can undo the write in {1}, and the "
                                "driver acts on the value later");
}

Assessment assessWrites(const RaceUsage& race) {
  const SideUsage& a = race.offender;
  const SideUsage& b = race.other;
  if (a.ofAccess.has(Trait::Link) && b.ofAccess.has(Trait::Link))
    return because(Severity::Harmful, "{0} and {1} change one list at once, which can corrupt it",
                   a, b);
  if (a.ofAccess.changeSameBits(b.ofAccess))
    return because(Severity::Benign, "both sides change the same bits in the same way", a, b);
  // Two that each test a flag and then set it may both go on.
  if (a.ofAccess.storeSameConstant(b.ofAccess) && !a.ofAccess.has(Trait::Repeated) &&
      !b.ofAccess.has(Trait::Repeated) &&
      !(a.ofAccess.has(Trait::TestedAndSet) && b.ofAccess.has(Trait::TestedAndSet)))
    return because(Severity::Benign, "both sides write the same value", a, b);
  // A write stands for the reads that follow it in its function.
  std::vector<Assessment> found;
  for (const auto& [first, second] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (MaybeAssessment lost = assessLostUpdate(*first, *second, race))
      found.push_back(std::move(*lost));
    if (hasAny(first->ofAccess, {Trait::Dereferenced, Trait::Freed}))
      found.push_back(assessRead(*first, *second, race));
  }
  if (!found.empty())
    return *std::ranges::min_element(found, {}, &Assessment::rank);
  if (a.ofAccess.storeSameConstant(b.ofAccess))
    return because(Severity::Benign, "both sides write the same value", a, b);
  if (!isActedOn(race.anywhere))
    return because(Severity::Benign,
                   "either write may come last, but the driver at most copies or prints the value",
                   a, b);
  if (race.isAlone)
    return because(Severity::Benign, "either write may come last, as it could under a lock", a, b);
  return because(Severity::Unclear,
                 "either write may come last, and the driver acts on the value later", a, b);
}

/// The two functions and the struct.
std::array<std::string, 4> groupOf(const Finding& finding) {
  const auto& [offender, other] = finding.accesses;
  return {offender.place().function, offender.place().file, other.place().function,
          finding.variable.substr(0, finding.variable.find('.'))};
}

bool actsOnRacyRead(const UntriagedRace& race) {
  return !race.usage.offender.isWrite && isActedOn(race.usage.offender.ofAccess) &&
         !race.usage.offender.ofAccess.has(Trait::Awaited) && race.finding.hidden == Hidden::No;
}

void record(Assessment assessment, Finding& finding) {
  finding.severity = assessment.severity;
  finding.severityReason = std::move(assessment.reason);
  if (assessment.harm)
    finding.harm.push_back(*assessment.harm);
  if (finding.accesses[0].isWrite && finding.severity != Severity::Benign)
    finding.harm.push_back(Harm::UnprotectedWrite);
  std::ranges::sort(finding.harm);
}

Assessment assessMeeting(const RaceUsage& race) {
  for (const auto& [freer, user] :
       {std::pair(&race.offender, &race.other), std::pair(&race.other, &race.offender)}) {
    if (freer->ofAccess.has(Trait::Frees))
      return because(Severity::Harmful, "{0} frees the object while {1} uses it", *freer, *user,
                     Harm::UseAfterFree);
  }
  if (race.offender.isWrite && race.other.isWrite)
    return assessWrites(race);
  return race.offender.isWrite ? assessRead(race.other, race.offender, race)
                               : assessRead(race.offender, race.other, race);
}

} // namespace

Assessment assess(const RaceUsage& race) {
  if (!race.hasPartner)
    return {Severity::Unclear, "no other access to the field conflicts with it, but the lock may "
                               "have guarded a device or a call"};
  return assessMeeting(race);
}

std::vector<Finding> triage(std::vector<UntriagedRace> races) {
  std::map<std::array<std::string, 4>, std::set<std::string>> racyReads;
  // By the offender's file and function.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> racyFields;
  const auto fieldsBeside = [&](const Finding& finding) -> std::set<std::string>& {
    return racyFields[{finding.accesses[0].place().file, finding.accesses[0].place().function}];
  };
  for (const UntriagedRace& race : races) {
    if (actsOnRacyRead(race) || (race.usage.offender.isWrite && race.finding.hidden == Hidden::No))
      fieldsBeside(race.finding).insert(race.finding.variable);
    if (actsOnRacyRead(race))
      racyReads[groupOf(race.finding)].insert(race.finding.variable);
  }
  std::vector<Finding> findings;
  findings.reserve(races.size());
  for (UntriagedRace& race : races) {
    race.usage.isAlone =
        std::ranges::all_of(fieldsBeside(race.finding), [&](const std::string& field) {
          return field == race.finding.variable;
        });
    Assessment assessment = assess(race.usage);
    if (assessment.severity == Severity::Benign && actsOnRacyRead(race) &&
        !race.usage.offenderRereadsUnderLock && racyReads[groupOf(race.finding)].size() > 1)
      assessment = because(Severity::Unclear,
                           "{0} acts on several fields that {1} writes, and may "
                           "see only some of them changed",
                           race.usage.offender, race.usage.other, Harm::Inconsistency);
    record(std::move(assessment), race.finding);
    findings.push_back(std::move(race.finding));
  }
  return findings;
}

} // namespace lockgap
