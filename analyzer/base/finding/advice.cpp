#include "analyzer/base/finding/advice.h"

#include "analyzer/base/finding/causes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lockgap {
namespace {

/// A field and a lock.
using Pairs = std::set<std::pair<std::string, std::string>>;

/// Such as "the read of nic.flags in e100_watchdog()".
std::string describe(const Finding& finding, unsigned side) {
  const Access& access = finding.accesses.at(side);
  return fmt::format("the {} of {} in {}()", access.isWrite ? "write" : "read",
                     access.traits.has(Trait::Vague) ? finding.variable : access.field,
                     access.place().function);
}

/// READ_ONCE() and WRITE_ONCE() take no range or struct, and cannot go inside a helper of the
/// kernel's.
bool isOneWord(const Access& access) {
  return access.helper.empty() && !access.traits.has(Trait::Bulk) &&
         !access.traits.has(Trait::Aggregate);
}

bool takesOnceMacro(const Access& access) {
  return isOneWord(access) && !access.traits.has(Trait::BitField);
}

bool isTally(const Access& access) {
  return access.isWrite && (access.traits.has(Trait::Counts) || access.traits.has(Trait::Updates));
}

/// In a benign race. A copy is diagnostic only if it is of a count: any other may be acted on.
bool isDiagnostic(const Access& access, const Access& other) {
  const auto has = [&](Trait trait) { return access.traits.has(trait); };
  if (access.isWrite)
    return other.isWrite && (isTally(access) ||
                             (has(Trait::SetsBits) && !access.traits.changeSameBits(other.traits)));
  return !has(Trait::Decides) && !has(Trait::Used) && (!has(Trait::Copied) || isTally(other));
}

void adviseDataRace(Finding& finding) {
  const Access& declared = finding.accesses.at(finding.fixSide);
  const Access& partner = finding.accesses.at(1 - finding.fixSide);
  const bool marksBoth = declared.isWrite && !partner.traits.has(Trait::Marked) &&
                         declared.place().function != partner.place().function;
  // data_race() keeps its operand in an __auto_type, which cannot be a bit-field.
  const bool isBitField =
      declared.traits.has(Trait::BitField) || partner.traits.has(Trait::BitField);
  std::string how = isBitField ? ", with a cast inside it as this is a bit-field" : "";
  if (!declared.helper.empty())
    how = ", around " + declared.helper + "()";
  finding.advice =
      fmt::format("Mark {}{} with data_race(){}.", describe(finding, finding.fixSide),
                  marksBoth ? ", and the one in " + partner.place().function + "()," : "", how);
}

void adviseOnce(Finding& finding) {
  const Access& plain = finding.accesses.at(finding.fixSide);
  const Access& other = finding.accesses.at(1 - finding.fixSide);
  const Access& write = plain.isWrite ? plain : other;
  const Access& read = plain.isWrite ? other : plain;
  const std::string start = read.traits.has(Trait::BitField)
                                ? fmt::format("Make {} a field of its own, write it", read.field)
                                : "Write " + finding.variable;
  finding.isFixedByField = true;
  if (!read.isWrite && write.traits.has(Trait::Marked) && write.traits.has(Trait::Updates)) {
    finding.advice =
        fmt::format("Read {} with READ_ONCE() wherever it may change meanwhile, as in {}().",
                    finding.variable, read.place().function);
    return;
  }
  finding.advice = fmt::format(
      "{} with WRITE_ONCE() wherever it changes{}, and read it with READ_ONCE() wherever it may "
      "change meanwhile{}.",
      start, write.field == read.field ? ", as in " + write.place().function + "()" : "",
      read.isWrite || read.traits.has(Trait::Marked) ? ""
                                                     : ", as in " + read.place().function + "()");
}

/// As tools/memory-model/Documentation/access-marking.txt has it: data_race() for what is only
/// diagnostic, and otherwise READ_ONCE() and WRITE_ONCE(). False if neither fits.
bool adviseMarking(Finding& finding) {
  const auto isMarked = [](const Access& access) { return access.traits.has(Trait::Marked); };
  unsigned side = finding.accesses[0].isWrite && !finding.accesses[1].isWrite ? 1 : 0;
  if (isMarked(finding.accesses.at(side)))
    side = 1 - side;
  const Access& plain = finding.accesses.at(side);
  const Access& other = finding.accesses.at(1 - side);
  const bool isDeclarable = isDiagnostic(plain, other);
  const bool changesBits = plain.isWrite && other.isWrite && plain.traits.has(Trait::SetsBits);
  if (!isDeclarable && (changesBits || !isOneWord(plain) || !(isMarked(other) || isOneWord(other))))
    return false;
  finding.fixSide = side;
  finding.isFixedByMarking = true;
  if (isDeclarable)
    adviseDataRace(finding);
  else
    adviseOnce(finding);
  return true;
}

std::string_view ownerOf(std::string_view name) {
  const size_t dot = name.find('.');
  return dot == std::string_view::npos ? "" : name.substr(0, dot);
}

/// Two instances of one lock keep nothing apart.
std::string whyAnotherObjects(const Finding& finding, const std::string& lock,
                              const Pairs& useless) {
  if (useless.contains({finding.variable, lock}))
    return "those who hold " + lock + " race on this field too";
  if (ownerOf(finding.variable).empty() && !ownerOf(lock).empty())
    return "each object has its own " + lock + ", and the variable is global";
  return {};
}

/// Whether the fix is more than making one access atomic.
bool needsLongSection(const Access& access) {
  if (access.isWrite && access.traits.has(Trait::SetsBits))
    return false;
  return access.traits.isReadThenWrite() ||
         std::ranges::any_of(std::array{Trait::Dereferenced, Trait::Refetched, Trait::GuardsWrite,
                                        Trait::GuardsDevice, Trait::ToDevice, Trait::Sizes,
                                        Trait::Indexes},
                             [&](Trait trait) { return access.traits.has(trait); });
}

std::string sectionFor(const Finding& finding, unsigned side, const LockPlan& plan) {
  const Access& access = finding.accesses.at(side);
  if (plan.frame != 0)
    return fmt::format("the call of {}() in {}()", access.callPath.at(plan.frame - 1).function,
                       access.callPath.at(plan.frame).function);
  if (!needsLongSection(access))
    return describe(finding, side);
  return describe(finding, side) + (access.isWrite && access.traits.isReadThenWrite()
                                        ? " and the read that it depends on"
                                        : " and what depends on it");
}

std::string sentenceFor(const Finding& finding, unsigned side, const std::string& lock,
                        const LockPlan& plan) {
  const Access& access = finding.accesses.at(side);
  const Access& other = finding.accesses.at(1 - side);
  const bool needsCheck = access.traits.has(Trait::Dereferenced) &&
                          !access.traits.has(Trait::NullChecked) &&
                          other.traits.has(Trait::StoresNull);
  const std::string besides =
      std::string(needsCheck ? ", and check for NULL there" : "") +
      (plan.othersMustChange ? ", and make the lock's other users take it that way too" : "");
  if (plan.hasSection && needsLongSection(access) && !plan.othersMustChange)
    return fmt::format("Move {} into a section under {}, as the function has elsewhere{}.",
                       sectionFor(finding, side, plan), lock, besides);
  return fmt::format("Take {} with {}() around {}{}.", lock, plan.lockFunction,
                     sectionFor(finding, side, plan), besides);
}

/// Tries each lock that the other side holds, the likeliest first.
bool adviseLock(Finding& finding, unsigned side, const PlanLock& planLock, const Pairs& useless) {
  const Access& access = finding.accesses.at(side);
  std::vector<HeldLock> locks = finding.accesses.at(1 - side).locks;
  std::ranges::stable_partition(
      locks, [&](const HeldLock& lock) { return lock.name == finding.missingLock; });
  for (const HeldLock& lock : locks) {
    LockPlan plan{.obstacle = whyAnotherObjects(finding, lock.name, useless)};
    if (plan.obstacle.empty() && lock.isShared && !access.isWrite)
      plan.obstacle = "the writer holds " + lock.name + " only for reading";
    if (plan.obstacle.empty() && access.traits.has(Trait::Awaited))
      plan.obstacle = "the read is the condition of a wait_event()";
    if (plan.obstacle.empty())
      plan = planLock(access, lock.name, needsLongSection(access));
    if (plan.obstacle.empty()) {
      finding.advice =
          sentenceFor(finding, side,
                      lock.name == finding.variable ? "the lock in " + lock.name : lock.name, plan);
      finding.fixSide = side;
      return true;
    }
    if (finding.obstacle.empty())
      finding.obstacle = plan.obstacle;
  }
  return false;
}

/// Some races end without any lock.
void adviseLockFree(Finding& finding) {
  const Access& offender = finding.accesses[0];
  const Access& other = finding.accesses[1];
  const auto bothWrite = [&](Trait trait) {
    return offender.isWrite && other.isWrite && offender.traits.has(trait) &&
           other.traits.has(trait);
  };
  const auto changeField = [&](const char* type, const char* how) {
    finding.isFixedByField = true;
    finding.advice = fmt::format("Make {} {}, and {} in {}() and everywhere else.",
                                 finding.variable, type, how, offender.place().function);
  };
  if (bothWrite(Trait::BitField)) {
    if (offender.field != other.field)
      finding.advice =
          fmt::format("Make {} and {} fields of their own, not bit-fields of one word.",
                      offender.field, other.field);
  } else if (bothWrite(Trait::SetsBits)) {
    changeField("an unsigned long", "change its bits with set_bit() and clear_bit()");
  } else if (bothWrite(Trait::Counts)) {
    changeField("an atomic_t", "count with atomic_add()");
  } else if (!offender.isWrite && takesOnceMacro(offender) && takesOnceMacro(other) &&
             !offender.traits.has(Trait::Dereferenced) &&
             (offender.traits.has(Trait::Refetched) || offender.traits.has(Trait::EndsLoop))) {
    finding.advice = fmt::format(
        "Read {} in {}() with READ_ONCE(){}, and write it in {}() with WRITE_ONCE().",
        finding.variable, offender.place().function,
        offender.traits.has(Trait::Refetched) ? " only once, into a local variable" : "",
        other.place().function);
  }
}

void adviseOn(Finding& finding, const PlanLock& planLock, const Pairs& useless) {
  if (finding.hidden >= Hidden::Refuted || finding.hidden == Hidden::Declared) {
    finding.obstacle = finding.hidden == Hidden::Declared ? "the source marks the race as intended"
                                                          : "this is probably no race";
    return;
  }
  if (finding.hasLostLock) {
    finding.advice =
        fmt::format("Hold {} again for {}.", finding.missingLock, describe(finding, 0));
    return;
  }
  if (finding.severity == Severity::Benign && adviseMarking(finding))
    return;
  // The object's own lock goes with it, and another's would only put off the free.
  if (finding.accesses[0].traits.has(Trait::Frees) ||
      finding.accesses[1].traits.has(Trait::Frees)) {
    finding.fixSide = finding.accesses[0].traits.has(Trait::Frees) ? 0 : 1;
    finding.obstacle = "the free has to wait until the object is out of use, and no lock does that";
    return;
  }
  // A rule says which side is wrong. A run only shows two that do not agree.
  if (!adviseLock(finding, 0, planLock, useless) &&
      (finding.evidence == Evidence::Static || !adviseLock(finding, 1, planLock, useless)))
    adviseLockFree(finding);
  if (!finding.advice.empty())
    finding.obstacle.clear();
  else if (finding.obstacle.empty())
    finding.obstacle = "neither side holds a lock that the other could take";
}

} // namespace

void advise(std::vector<Finding>& findings, const PlanLock& planLock) {
  Pairs useless;
  for (const Finding& finding : findings) {
    for (const HeldLock& lock : finding.accesses[0].locks) {
      if (finding.hidden < Hidden::Refuted && finding.accesses[1].holds(lock.name))
        useless.emplace(finding.variable, lock.name);
    }
  }
  for (Finding& finding : findings) {
    if (finding.cause.empty())
      adviseOn(finding, planLock, useless);
  }
  assignCauses(findings);
}

} // namespace lockgap
