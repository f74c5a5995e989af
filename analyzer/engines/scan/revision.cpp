#include "analyzer/engines/scan/revision.h"

#include "analyzer/engines/scan/holdings.h"
#include "analyzer/engines/scan/lock_safety.h"
#include "analyzer/engines/scan/lost_locks.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

/// Whether `one` has a like access, with no lock more, in a function where `other` has none.
bool hasCounterpart(const Access& access, const LockTable& one, const LockTable& other) {
  return std::ranges::any_of(one.rows(), [&](const auto& row) {
    const auto& [key, locks] = row;
    return key.field == access.field && key.isWrite == access.isWrite &&
           !other.rows().contains(key) &&
           std::ranges::all_of(locks, [&](const std::string& lock) { return access.holds(lock); });
  });
}

std::set<std::string> idsOf(const std::vector<Finding>& findings, bool (*isWanted)(Hidden)) {
  std::set<std::string> ids;
  for (const Finding& finding : findings) {
    if (isWanted(finding.hidden))
      ids.insert(finding.id());
  }
  return ids;
}

} // namespace

bool Change::hasWorsened(const Access& access) const {
  if (before_.has(access))
    return before_.hasLostLock(access);
  // A run names a few accesses that the source's summary does not, in either revision.
  if (!after_.has(access))
    return !before_.hasFunction(access.place().function) &&
           after_.hasFunction(access.place().function);
  return !hasCounterpart(access, before_, after_);
}

bool Change::hasMended(const Access& access, const std::string& lock) const {
  const auto row = after_.rows().find({access.place().function, access.field, access.isWrite});
  if (row == after_.rows().end())
    return !hasCounterpart(access, after_, before_);
  return row->second.contains(lock);
}

Difference compare(Program& before, Program& after, const Options& options) {
  Options everything = options;
  everything.all = true;
  std::vector<Finding> old = analyse(before, everything).findings;
  Report report = analyse(after, everything);
  const Contexts then(before, options.budget, Follow::AllFields);
  const Contexts now(after, options.budget, Follow::AllFields);
  Change change(tabulate(then, Whose::Anyones), tabulate(now, Whose::Anyones));

  const std::set<std::string> known = idsOf(old, [](Hidden) { return true; });
  const std::set<std::string> shown =
      idsOf(report.findings, [](Hidden hidden) { return hidden == Hidden::No; });
  const std::set<std::string> declared =
      idsOf(report.findings, [](Hidden hidden) { return hidden == Hidden::Declared; });
  std::erase_if(old, [&](const Finding& finding) {
    return finding.hidden != Hidden::No || shown.contains(finding.id()) ||
           !(declared.contains(finding.id()) ||
             change.hasMended(finding.accesses[0], finding.missingLock));
  });
  report.since = Comparison{.fixed = std::move(old)};

  std::vector<Finding> findings = triage(findLostLocks(then, now));
  const std::set<std::string> lost = idsOf(findings, [](Hidden) { return true; });
  for (Finding& finding : report.findings) {
    const bool isWorse = change.hasWorsened(finding.accesses[0]) ||
                         (change.hasWorsened(finding.accesses[1]) && !known.contains(finding.id()));
    if (lost.contains(finding.id()))
      continue;
    if (!isWorse)
      report.stats["unchanged"] += finding.hidden == Hidden::No ? 1 : 0;
    else if (finding.hidden != Hidden::No && !options.all)
      ++report.hidden[finding.hidden];
    else
      findings.push_back(std::move(finding));
  }
  sortByHarm(findings);
  advise(findings, now);
  report.findings = std::move(findings);
  return {std::move(report), std::move(change)};
}

} // namespace lockgap::scan
