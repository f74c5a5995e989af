#include "analyzer/project/review.h"

#include "analyzer/base/support/text.h"

#include <algorithm>
#include <fmt/core.h>

namespace lockgap {

std::vector<std::string> Review::applyTo(Report& report) const {
  report.failsOnlyOnHarm = failsOnlyOnHarm;
  for (const Coverage& each : report.coverage) {
    if (each.functionsRun * 100 < minCoverage * each.functions)
      report.markIncomplete(
          fmt::format("only {}% of the functions of {} ran, and --min-coverage asks for {}%",
                      each.functionsRun * 100 / each.functions, each.module, minCoverage));
  }
  std::vector<std::string> warnings;
  for (const Suppression& suppression : suppressions) {
    if (std::ranges::none_of(report.findings,
                             [&](const Finding& finding) { return suppression.covers(finding); }))
      warnings.push_back(suppression.origin + ": warning: this suppression matches nothing");
  }
  if (!suppressions.empty()) {
    report.stats["suppressed"] += std::erase_if(report.findings, [&](const Finding& finding) {
      return std::ranges::any_of(suppressions,
                                 [&](const Suppression& each) { return each.covers(finding); });
    });
  }
  if (!baseline && newBaseline.empty())
    return warnings;

  Baseline known = baseline.value_or(Baseline());
  std::ranges::copy(known.describeGone(report), std::back_inserter(report.notes));
  if (!newBaseline.empty()) {
    if (report.engine == Engine::Run)
      known.add(report.lockTable);
    for (const Finding& finding : report.findings)
      known.add(finding);
    const size_t unmatched = known.write(newBaseline).countUnmatched(report.findings);
    report.notes.push_back("the baseline is in " + newBaseline.string());
    if (unmatched != 0)
      report.notes.push_back("it keeps the entries that this report does not show (" +
                             std::to_string(unmatched) + "); delete those that are fixed");
  }
  std::set<std::string> unlisted;
  report.stats["baselined"] += std::erase_if(report.findings, [&](const Finding& finding) {
    const bool isKnown = known.knows(finding);
    if (isKnown && !known.lists(finding))
      unlisted.insert(finding.variable + " in " + finding.accesses[0].place().function + "()");
    // What has just been accepted is known, whatever the older table said of it.
    return isKnown || !newBaseline.empty();
  });
  if (!unlisted.empty())
    report.notes.push_back(
        "the baseline does not list these races, but their code locked no better when "
        "it was written: " +
        join({unlisted.begin(), unlisted.end()}, ", "));
  return warnings;
}

} // namespace lockgap
