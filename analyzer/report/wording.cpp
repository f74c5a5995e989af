#include "analyzer/report/wording.h"

#include "analyzer/base/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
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
  const bool hasAccepted = report.stat("baselined") + report.stat("suppressed") != 0;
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

std::string headlineOf(const Finding& finding) {
  const auto& [offender, other] = finding.accesses;
  const auto verb = [](const Access& access) { return access.isWrite ? "writes" : "reads"; };
  const std::string lock = lockLackedBy(finding);
  return fmt::format("{}() {} {}{}, while {}() {} it{}.", offender.place().function, verb(offender),
                     finding.variable, lock.empty() ? "" : " without " + lock,
                     other.place().function, verb(other), lock.empty() ? "" : " under that lock");
}

std::string lockLackedBy(const Finding& finding) {
  return finding.accesses[0].holds(finding.missingLock) ? "" : finding.missingLock;
}

std::vector<std::string> remarksOn(const Finding& finding) {
  std::vector<std::string> remarks;
  if (finding.proof == Proof::TooFewChances)
    remarks.emplace_back("stalls had too few chances to witness or refute it");
  if (finding.codeRan)
    remarks.emplace_back(*finding.codeRan ? "the offending function ran, but the race did not show"
                                          : "the offending function never ran");
  if (finding.rule && !finding.rule->weakBecause.empty())
    remarks.push_back(finding.rule->weakBecause);
  if (!finding.explanation.empty())
    remarks.push_back(finding.explanation);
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
