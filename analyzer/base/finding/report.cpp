#include "analyzer/base/finding/report.h"

#include "analyzer/base/support/exit_status.h"

#include <algorithm>
#include <set>
#include <utility>

namespace lockgap {
namespace {

std::vector<Finding> distinct(std::vector<Finding> findings) {
  std::ranges::stable_sort(findings, std::greater(), [](const Finding& finding) {
    return std::pair(finding.hidden == Hidden::No, finding.evidence);
  });
  std::vector<Finding> kept;
  std::multimap<std::string, size_t> byVariable;
  for (Finding& finding : findings) {
    bool isKnown = false;
    for (auto [each, end] = byVariable.equal_range(finding.variable); each != end; ++each) {
      Finding& known = kept[each->second];
      if (!known.includes(finding))
        continue;
      isKnown = true;
      if (!known.rule)
        known.rule = finding.rule;
      if (known.reproducer.empty()) {
        known.reproducer = finding.reproducer;
        known.isReproducerConfirmed = finding.isReproducerConfirmed;
      }
    }
    if (!isKnown) {
      byVariable.emplace(finding.variable, kept.size());
      kept.push_back(std::move(finding));
    }
  }
  sortByHarm(kept);
  return kept;
}

void addName(std::string& names, const std::string& name) {
  if (!name.empty() && (", " + names + ", ").find(", " + name + ", ") == std::string::npos)
    names += (names.empty() ? "" : ", ") + name;
}

} // namespace

void Report::markIncomplete(std::string reason) {
  if (std::ranges::find(incompleteBecause, reason) == incompleteBecause.end())
    incompleteBecause.push_back(std::move(reason));
}

void Report::merge(Report other) {
  engine = std::min(engine, other.engine);
  addName(target, other.target);
  addName(kernel, other.kernel);
  if (command.empty())
    command = other.command;
  if (folderInRepository.empty())
    folderInRepository = other.folderInRepository;
  if (!since)
    since = std::move(other.since);
  std::ranges::move(other.findings, std::back_inserter(findings));
  findings = distinct(std::move(findings));
  exploration.merge(std::move(other.exploration));

  for (const auto& [reason, count] : other.hidden)
    hidden[reason] += count;
  for (const auto& [name, count] : other.stats)
    stats[name] = name == "memory_bytes" || name == "threads" ? std::max(stats[name], count)
                                                              : stats[name] + count;
  std::set<std::string> reasons(incompleteBecause.begin(), incompleteBecause.end());
  std::ranges::copy_if(other.incompleteBecause, std::back_inserter(incompleteBecause),
                       [&](const std::string& reason) { return reasons.insert(reason).second; });
  blindSpots.merge(other.blindSpots);
  for (Crash& crash : other.crashes)
    addCrash(std::move(crash));
  for (Coverage& each : other.coverage)
    addCoverage(std::move(each));
  std::ranges::move(other.notes, std::back_inserter(notes));
  std::ranges::move(other.logs, std::back_inserter(logs));
  if (console.empty())
    console = other.console;
}

void Report::addCrash(Crash crash) {
  const auto known = std::ranges::find(crashes, crash.title, &Crash::title);
  if (known == crashes.end())
    crashes.push_back(std::move(crash));
  else
    known->count += crash.count;
}

void Report::addCoverage(Coverage module) {
  const auto known = std::ranges::find(coverage, module.module, &Coverage::module);
  if (known == coverage.end())
    coverage.push_back(std::move(module));
  else if (std::pair(module.accessSitesRun, module.functionsRun) >
           std::pair(known->accessSitesRun, known->functionsRun))
    *known = std::move(module);
}

std::uint64_t Report::stat(const std::string& name) const {
  const auto found = stats.find(name);
  return found == stats.end() ? 0 : found->second;
}

unsigned Report::hiddenCount() const {
  unsigned total = 0;
  for (const auto& [reason, count] : hidden)
    total += count;
  return total;
}

int Report::exitStatus() const {
  const bool hasHarm =
      !crashes.empty() || std::ranges::any_of(findings, [](const Finding& finding) {
        return finding.severity == Severity::Harmful;
      });
  if ((failsOnlyOnHarm ? hasHarm : !findings.empty()) || !exploration.failures.empty() ||
      (exploration.racesAreFindings && !exploration.races.empty()))
    return exitFindings;
  return isComplete() ? exitClean : exitIncomplete;
}

} // namespace lockgap
