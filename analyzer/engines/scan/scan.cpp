#include "analyzer/engines/scan/scan.h"

#include "analyzer/base/support/text.h"
#include "analyzer/engines/scan/breaches.h"
#include "analyzer/engines/scan/holdings.h"
#include "analyzer/engines/scan/lock_safety.h"
#include "analyzer/engines/scan/lost_locks.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap::scan {
namespace {

constexpr size_t functionsNamed = 5;

Report describeWork(const Contexts& contexts, const Budget& budget) {
  const Program& program = contexts.program();
  Report report;
  report.engine = Engine::Scan;
  report.stats = {{"log_bytes", 0},
                  {"dropped", 0},
                  {"executions", 0},
                  {"rules", 0},
                  {"files", program.unitCount()},
                  {"functions", program.functions().size()},
                  {"entry_points", contexts.entries().size()},
                  {"recursive_functions", contexts.recursive().size()},
                  {"functions_over_budget", contexts.overBudget().size()}};
  std::vector<std::string> names;
  for (const FunctionId function : contexts.overBudget()) {
    if (names.size() < functionsNamed)
      names.push_back(program.text(program.function(function).name));
  }
  if (!names.empty())
    report.markIncomplete(fmt::format(
        "some calls of {} functions ({}{}) were over the budget of {} nested calls, and of {} "
        "combinations of locks and arguments for each function",
        contexts.overBudget().size(), join(names, ", "),
        names.size() < contexts.overBudget().size() ? " and others" : "", budget.callDepth,
        budget.situations));
  return report;
}

void addFindings(std::vector<Breach> breaches, Report& report) {
  report.findings = triage(std::move(breaches));
  sortByHarm(report.findings);
  // A .c file that several others include has a copy of its functions in each.
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(report.findings, [&](const Finding& finding) {
    return !seen.emplace(finding.id(), finding.accesses[0].place().file).second;
  });
}

bool isStrong(const MinedRule& mined) {
  return mined.rule.weakBecause.empty();
}

void applySeeds(std::vector<MinedRule>& rules, const Options& options) {
  for (MinedRule& mined : rules) {
    if (!options.seeds.contains({mined.rule.variable, mined.rule.lock}))
      continue;
    mined.rule.isSeeded = true;
    mined.rule.weakBecause.clear();
    mined.holdsAtMostSites = true;
  }
  std::ranges::stable_partition(rules, isStrong);
}

} // namespace

Report findViolations(Program& program, const Options& options) {
  const Contexts contexts(program, options.budget);
  Report report = describeWork(contexts, options.budget);
  const RuleMiner miner(contexts, options.threshold);
  BreachFinder finder(contexts, options.all);
  std::vector<Breach> shown;
  for (const auto& [field, uses] : usesOfKeyFields(contexts)) {
    std::vector<MinedRule> rules = miner.rulesFor(field, uses);
    applySeeds(rules, options);
    report.stats["rules"] += std::ranges::count_if(rules, isStrong);
    for (Breach& breach : finder.breachesOf(rules, uses)) {
      if (breach.finding.hidden == Hidden::No || options.all)
        shown.push_back(std::move(breach));
      else
        ++report.hidden[breach.finding.hidden];
    }
  }
  report.stats["infeasible"] = finder.infeasible();
  report.stats["solver_questions"] = finder.feasibility().questions();
  report.stats["solver_gave_up"] = finder.feasibility().givenUp();
  addFindings(std::move(shown), report);
  advise(report.findings, contexts);
  if (!options.tabulated.empty())
    report.lockTable = tabulate(contexts, Whose::Drivers, options.tabulated);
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

Report listRules(Program& program, const Options& options) {
  const Contexts contexts(program, options.budget);
  Report report = describeWork(contexts, options.budget);
  const RuleMiner miner(contexts, options.threshold);
  for (const auto& [field, uses] : usesOfKeyFields(contexts)) {
    for (MinedRule& mined : miner.rulesFor(field, uses)) {
      report.stats["rules"] += isStrong(mined) ? 1 : 0;
      if (isStrong(mined) || options.all)
        report.rules.push_back(std::move(mined.rule));
      else
        ++report.hidden[Hidden::WeakRule];
    }
  }
  std::ranges::stable_sort(
      report.rules, {}, [](const Rule& rule) { return std::tie(rule.declaredIn, rule.variable); });
  return report;
}

} // namespace lockgap::scan
