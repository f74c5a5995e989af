#include "analyzer/engines/scan/scan.h"

#include "analyzer/base/support/text.h"
#include "analyzer/engines/scan/holdings.h"
#include "analyzer/engines/scan/lock_safety.h"
#include "analyzer/engines/scan/lost_locks.h"
#include "analyzer/engines/scan/overlaps.h"
#include "analyzer/engines/scan/violations.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap::scan {
namespace {

constexpr size_t functionsNamed = 5;

Report describeWork(const Contexts& contexts, const Budget& budget) {
  const Program& program = contexts.program();
  Report report = emptyReport();
  report.stats["files"] = program.unitCount();
  report.stats["functions"] = program.functions().size();
  report.stats["entry_points"] = contexts.entries().size();
  report.stats["recursive_functions"] = contexts.behaviours().recursiveCount();
  report.stats["functions_over_budget"] = contexts.overBudget().size();
  report.stats["contexts_left_out"] = contexts.leftOut();
  std::vector<std::string> names;
  for (const FunctionId function : contexts.overBudget()) {
    if (names.size() < functionsNamed)
      names.push_back(program.text(program.function(function).name));
  }
  if (!names.empty())
    report.markIncomplete(fmt::format(
        "some calls of {} functions ({}{}) were over the budget of {} combinations of locks and "
        "arguments for each function",
        contexts.overBudget().size(), join(names, ", "),
        names.size() < contexts.overBudget().size() ? " and others" : "", budget.contexts));
  return report;
}

void applySeeds(std::vector<MinedRule>& rules, const Seeds& seeds) {
  for (MinedRule& mined : rules) {
    if (!seeds.contains({mined.rule.variable, mined.rule.lock}))
      continue;
    mined.rule.isSeeded = mined.isPlain = true;
    mined.isCores = false;
    mined.rule.weakBecause.clear();
  }
  std::ranges::stable_partition(rules, &MinedRule::isStrong);
}

void addViolations(const Contexts& contexts, const Options& options, Report& report) {
  const RuleMiner miner(contexts, options.threshold);
  ViolationFinder finder(contexts, options.threshold, options.all);
  const UsesByField usesByField = usesOfKeyFields(contexts);
  const Overlaps overlaps(contexts.program(), usesByField);
  std::vector<UntriagedRace> races;
  for (const auto& [field, uses] : usesByField) {
    std::vector<MinedRule> rules = miner.rulesFor(field, uses);
    applySeeds(rules, options.seeds);
    report.stats["rules"] += std::ranges::count_if(rules, &MinedRule::isStrong);
    std::vector<Use> all = rules.empty() || !rules.front().isStrong() ? std::vector<Use>()
                                                                      : overlaps.usesBeside(field);
    if (!all.empty())
      std::ranges::copy(miner.withoutLock(all, rules.front().lock),
                        std::back_inserter(rules.front().lacking));
    all.insert(all.end(), uses.begin(), uses.end());
    std::ranges::move(finder.violationsOf(rules, all), std::back_inserter(races));
  }
  report.stats["infeasible"] = finder.infeasible();
  report.stats["solver_questions"] = finder.feasibility().questions();
  report.stats["solver_gave_up"] = finder.feasibility().givenUp();
  report.findings = triage(std::move(races));
  sortAndDistinguish(report.findings);
  std::erase_if(report.findings, [&](const Finding& finding) {
    return finding.hidden != Hidden::No && !options.all && ++report.hidden[finding.hidden] != 0;
  });
  advise(report.findings, contexts);
  if (!options.tabulated.empty())
    report.lockTable = tabulate(contexts, Whose::Drivers, options.tabulated);
}

void addRules(const Contexts& contexts, const Options& options, Report& report) {
  const RuleMiner miner(contexts, options.threshold);
  for (const auto& [field, uses] : usesOfKeyFields(contexts)) {
    for (MinedRule& mined : miner.rulesFor(field, uses)) {
      report.stats["rules"] += mined.isStrong() ? 1 : 0;
      if (mined.isStrong() || options.all)
        report.rules.push_back(std::move(mined.rule));
      else
        ++report.hidden[Hidden::WeakRule];
    }
  }
}

} // namespace

Report emptyReport() {
  Report report{.engine = Engine::Scan};
  for (const char* name : {"log_bytes", "dropped", "executions", "rules", "files", "functions",
                           "entry_points", "recursive_functions", "functions_over_budget",
                           "contexts_left_out", "infeasible", "solver_questions", "solver_gave_up"})
    report.stats[name] = 0;
  return report;
}

void sortAndDistinguish(std::vector<Finding>& findings) {
  sortByHarm(findings);
  // A .c file that several others include has a copy of its functions in each. And one write may
  // touch the bytes of several fields.
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(findings, [&](const Finding& finding) {
    return !seen.emplace(finding.id(), finding.accesses[0].place().file).second;
  });
}

Report analyse(Program& program, const Options& options) {
  const Contexts contexts(program, options.budget);
  Report report = describeWork(contexts, options.budget);
  (options.listsRules ? addRules : addViolations)(contexts, options, report);
  return report;
}

LockTable adviseFrom(Program& program, const LockTable& before, std::vector<Finding>& findings) {
  const Contexts contexts(program, Budget(), Follow::AllFields);
  LockTable table = tabulate(contexts, Whose::Drivers);
  if (!before.rows().empty()) {
    for (Finding& lost : triage(findLostLocks(before, table, contexts))) {
      if (std::ranges::none_of(findings, [&](const Finding& seen) {
            return seen.hidden == Hidden::No && seen.includes(lost);
          }))
        findings.push_back(std::move(lost));
    }
    sortByHarm(findings);
  }
  advise(findings, contexts);
  return table;
}

} // namespace lockgap::scan
