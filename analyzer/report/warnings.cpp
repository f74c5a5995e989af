#include "analyzer/base/support/text.h"
#include "analyzer/report/render.h"
#include "analyzer/report/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockgap {

void writeWarnings(std::ostream& out, const Report& report) {
  const auto at = [&](const Access& access) {
    return fmt::format("{}:{}:{}", (report.sourceRoot / access.place().file).string(),
                       access.place().line, std::max(access.column, 1U));
  };
  std::vector<Finding> findings = report.findings;
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::pair(finding.accesses[0].place().file, finding.accesses[0].place().line);
  });
  for (const Finding& finding : findings) {
    const auto& [offender, other] = finding.accesses;
    out << printable(fmt::format("{}: warning: {} of {} in {} without {}{}", at(offender),
                                 offender.isWrite ? "write" : "read", finding.variable,
                                 offender.place().function, finding.missingLock,
                                 finding.rule ? " (" + finding.rule->evidence() + ")" : ""))
        << '\n'
        << printable(fmt::format("{}: note: {} holds it for this {}", at(other),
                                 other.place().function, other.isWrite ? "write" : "read"))
        << '\n';
  }
  for (const std::string& reason : report.incompleteBecause)
    out << printable("lockgap: incomplete: " + reason) << '\n';
}

} // namespace lockgap
