#include "analyzer/project/review.h"

#include <algorithm>
#include <fmt/core.h>

namespace lockgap {

std::vector<std::string> Review::applyTo(Report& report) const {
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
  if (!newBaseline.empty()) {
    for (const Finding& finding : report.findings)
      known.add(finding);
    const size_t unmatched = known.write(newBaseline).countUnmatched(report.findings);
    report.notes.push_back("the baseline is in " + newBaseline.string());
    if (unmatched != 0)
      report.notes.push_back("it keeps the entries that this report does not show (" +
                             std::to_string(unmatched) + "); delete those that are fixed");
  }
  report.stats["baselined"] +=
      std::erase_if(report.findings, [&](const Finding& finding) { return known.knows(finding); });
  return warnings;
}

} // namespace lockgap
