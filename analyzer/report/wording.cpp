#include "analyzer/report/wording.h"

#include "analyzer/base/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fnmatch.h>
#include <set>

namespace lockgap {

std::string verdictOnRaces(const Report& report) {
  if (!report.findings.empty()) {
    std::set<std::string_view> fields;
    for (const Finding& finding : report.findings)
      fields.insert(finding.variable);
    return fmt::format("{} on {}.", counted(report.findings.size(), "race"),
                       counted(fields.size(), "field"));
  }
  if (report.stat("unselected") != 0)
    return fmt::format("None of the {} is selected.", counted(report.stat("unselected"), "race"));
  const bool hasAccepted =
      report.stat("baselined") + report.stat("suppressed") != 0 || report.since;
  const char* examined =
      report.engine == Engine::Scan ? " in what was scanned" : " in what was recorded";
  const char* scope = report.isComplete() ? "" : examined;
  const auto unlocked = report.hidden.find(Hidden::NoLock);
  if (unlocked != report.hidden.end() && unlocked->second != 0)
    return fmt::format("Found {} with no lock on either side{}, and no {}race of inconsistent "
                       "locking. See --all.",
                       counted(unlocked->second, "race"), scope, hasAccepted ? "new " : "");
  if (hasAccepted)
    return fmt::format("No new races{}.", scope);
  return fmt::format("No races found{}{}.", scope,
                     report.hiddenCount() == 0 ? "" : ", apart from the hidden ones");
}

std::string verdictOnExecutions(const Report& report) {
  const Exploration& exploration = report.exploration;
  const char* passed =
      report.isComplete() ? "No execution fails" : "No failure found in what was explored";
  return fmt::format("{}; {}.",
                     exploration.failures.empty() ? passed
                                                  : counted(exploration.failures.size(), "failure"),
                     counted(exploration.races.size(), "racing pair"));
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string position(const Frame& frame) {
  return fmt::format("{}:{}", frame.file, frame.line);
}

std::string shortPosition(const Frame& frame) {
  return fmt::format("{}:{}", std::filesystem::path(frame.file).filename().string(), frame.line);
}

std::string_view meaningOf(Evidence evidence) {
  constexpr std::array<std::string_view, 4> meanings{
      "it breaks a rule that the source otherwise follows",
      "both ran on one object, and nothing ordered them",
      "both ran on one object, and their call paths ran at the same time",
      "one touched the bytes while the other was held still"};
  return meanings.at(static_cast<size_t>(evidence));
}

std::string verdictOf(const Report& report) {
  if (report.engine == Engine::Explore)
    return verdictOnExecutions(report);
  return verdictOnRaces(report) +
         (report.exploration.tookPlace() ? " " + verdictOnExecutions(report) : "");
}

std::string headlineOf(const Crash& crash) {
  return fmt::format("{}{}: {}", nameOf(crash.kind),
                     crash.count > 1 ? fmt::format(", {} times", crash.count) : "", crash.title);
}

std::string subjectOf(const Report& report) {
  return report.target + (report.target.empty() || report.kernel.empty() ? "" : " on ") +
         (report.kernel.empty() ? "" : "Linux " + report.kernel);
}

std::string titleOf(const Cause& cause) {
  const std::vector<std::string> fields = cause.fields();
  const std::string others =
      fields.size() == 2 ? " and " + fields[1] : fmt::format(" and {} more", fields.size() - 1);
  return fmt::format("{}{} in {}()", fields[0], fields.size() == 1 ? "" : others,
                     cause.place().function);
}

std::string tallyOf(const std::vector<Cause>& causes) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::Harmful, Severity::Unclear, Severity::Benign}) {
    const auto count = std::ranges::count(
        causes, severity, [](const Cause& cause) { return cause.worst().severity; });
    if (count != 0)
      parts.push_back(fmt::format("{} {}", count, nameOf(severity)));
  }
  return join(parts, ", ");
}

std::string adviceOn(const Finding& finding) {
  return finding.advice.empty() ? "No fix is advised, as " + finding.obstacle + "."
                                : finding.advice;
}

std::string sentenceOf(std::string clause) {
  // A function's name keeps its case.
  const std::string_view first = std::string_view(clause).substr(0, clause.find(' '));
  if (!first.empty() && first.find_first_of("(_") == std::string::npos)
    clause[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(clause[0])));
  return clause + (clause.ends_with('.') ? "" : ".");
}

std::string entryOf(const Access& access) {
  static const std::vector<std::pair<const char*, const char*>> kinds{
      {"hrtimer[._]*", "an hrtimer"},
      {"timer_list.function", "a timer"},
      {"*timer*_key*#1", "a timer"},
      {"*work*.func", "a work item"},
      {"tasklet_*", "a tasklet"},
      {"kthread_create*", "a kernel thread"},
      {"*request_threaded_irq#[2]", "an interrupt's handler or thread"},
      {"*request_*irq#*", "an interrupt handler"},
      {"*napi_add*", "a NAPI poll"},
      {"*call_rcu*", "an RCU callback"},
      {"urb.complete", "an URB's completion"},
      {"usb_fill_*_urb#*", "an URB's completion"}};
  for (const auto& [pattern, kind] : kinds) {
    if (fnmatch(pattern, access.entryPoint.c_str(), 0) == 0)
      return kind;
  }
  // `single_open#1` is an argument, and `net_device_ops.ndo_open` a member.
  const size_t hash = access.entryPoint.find('#');
  return hash == std::string::npos ? access.entryPoint
                                   : "a callback of " + access.entryPoint.substr(0, hash) + "()";
}

std::vector<std::string> asidesOf(const Report& report) {
  std::vector<std::string> lines;
  if (report.stat("baselined") + report.stat("suppressed") != 0)
    lines.push_back(fmt::format("Left out: {} in the baseline, {} suppressed.",
                                report.stat("baselined"), report.stat("suppressed")));
  if (report.stat("unselected") != 0)
    lines.push_back(fmt::format("Not selected: {}.", counted(report.stat("unselected"), "race")));
  if (!report.since)
    return lines;
  const Comparison& since = *report.since;
  if (report.stat("unchanged") != 0)
    lines.push_back(fmt::format("No worse than in {}: {}.", since.revision,
                                counted(report.stat("unchanged"), "race")));
  for (const Finding& finding : since.fixed)
    lines.push_back(fmt::format("Fixed since {}: {} in {}() [{}]", since.revision, finding.variable,
                                finding.accesses[0].place().function, finding.id()));
  std::map<std::string, std::vector<std::string>> neverRan;
  for (const Frame& line : since.neverRan)
    neverRan[line.file].push_back(std::to_string(line.line));
  for (const auto& [file, numbers] : neverRan)
    lines.push_back(fmt::format("Changed, and never ran: {}:{}", file, join(numbers, ", ")));
  return lines;
}

std::string headlineOf(const Finding& finding) {
  const auto& [offender, other] = finding.accesses;
  const auto verb = [](const Access& access) { return access.isWrite ? "writes" : "reads"; };
  if (finding.hasLostLock)
    return fmt::format("{}() {} {} without {}, which it held before.", offender.place().function,
                       verb(offender), finding.variable, finding.missingLock);
  const std::string lock = lockLackedBy(finding);
  return fmt::format("{}() {} {}{}, while {}() {} it{}.", offender.place().function, verb(offender),
                     finding.variable, lock.empty() ? "" : " without " + lock,
                     other.place().function, verb(other), lock.empty() ? "" : " under that lock");
}

std::string lockLackedBy(const Finding& finding) {
  return finding.accesses[0].holds(finding.missingLock) ? "" : finding.missingLock;
}

std::string reproducerOf(const Finding& finding) {
  return (finding.isReproducerConfirmed ? "reproducer: " : "reproducer, not seen to work: ") +
         finding.reproducer;
}

std::vector<std::string> remarksOn(const Finding& finding) {
  std::vector<std::string> remarks;
  if (finding.hasLostLock)
    remarks.push_back("it held " + finding.missingLock + " before");
  if (finding.proof == Proof::TooFewChances)
    remarks.emplace_back("stalls had too few chances to witness or refute it");
  if (finding.codeRan)
    remarks.emplace_back(*finding.codeRan ? "the offending function ran, but the race did not show"
                                          : "the offending function never ran");
  if (finding.rule && !finding.rule->weakBecause.empty())
    remarks.push_back(finding.rule->weakBecause);
  if (!finding.explanation.empty())
    remarks.push_back(finding.explanation);
  if (!finding.reproducer.empty())
    remarks.push_back(reproducerOf(finding));
  return remarks;
}

std::vector<std::string> remarksOn(const Crash& crash) {
  std::vector<std::string> remarks;
  if (!crash.reproducer.empty())
    remarks.push_back("reproducer: " + crash.reproducer);
  if (crash.hasPlainDriverToo)
    remarks.emplace_back(*crash.hasPlainDriverToo
                             ? "it happens without instrumentation too, so it is not lockgap's"
                             : "it did not happen without instrumentation: it may need a stall, or "
                               "be a fault of lockgap's");
  return remarks;
}

std::vector<std::string> locksOf(const Access& access) {
  std::vector<std::string> locks;
  if (access.locks.empty())
    locks.emplace_back(access.observedLocks.empty() ? "no lock" : "no lock that it can count on");
  for (const HeldLock& lock : access.locks) {
    const char* byCore = lock.isChecked == false ? "by the core (unchecked)" : "by the core";
    locks.push_back(fmt::format("{}{}, taken {}", lock.name, lock.isShared ? " for reading" : "",
                                lock.takenAt ? fmt::format("in {} at {}", lock.takenAt->function,
                                                           shortPosition(*lock.takenAt))
                                             : byCore));
  }
  for (const ObservedLock& lock : access.observedLocks)
    locks.push_back(fmt::format("{}{}, taken in {} (observed, but not promised)",
                                lock.name.empty() ? "a lock" : lock.name,
                                lock.isShared ? " for reading" : "", lock.takenIn));
  return locks;
}

std::vector<std::string> blindSpotLines(const Report& report) {
  std::vector<std::string> lines;
  std::vector<std::string> unknown;
  for (const BlindSpot& spot : report.blindSpots) {
    if (spot.kind == BlindSpot::unknownCallback)
      unknown.push_back(spot.subject);
    else
      lines.push_back(spot.message);
  }
  if (!unknown.empty())
    lines.push_back("races are shown only if caught in the act in these callbacks, which have no "
                    "rule: " +
                    join(unknown, ", "));
  return lines;
}

} // namespace lockgap
