#include "analyzer/project/selection.h"

#include "analyzer/base/support/error.h"
#include "analyzer/project/suppression.h"

#include <algorithm>

namespace lockgap {
namespace {

template <typename Fits> bool fitsAny(const std::vector<std::string>& values, Fits fits) {
  return values.empty() || std::ranges::any_of(values, fits);
}

/// A mistyped one would otherwise give a clean report.
void requireEach(const std::vector<std::string>& wanted, const std::vector<std::string>& known,
                 const std::string& noun) {
  for (const std::string& digits : wanted) {
    if (digits.empty() ||
        std::ranges::none_of(known, [&](const std::string& id) { return id.starts_with(digits); }))
      throw Error("the report has no " + noun + " '" + digits + "'",
                  "`lockgap report FILE` shows each in brackets.");
  }
}

} // namespace

void Selection::applyTo(Report& report) const {
  std::vector<std::string> knownIds;
  std::vector<std::string> knownCauses;
  for (const Finding& finding : report.findings) {
    knownIds.push_back(finding.id());
    knownCauses.push_back(finding.cause);
  }
  requireEach(ids, knownIds, "finding");
  requireEach(causes, knownCauses, "cause");
  const size_t others = std::erase_if(report.findings, [&](const Finding& finding) {
    using Value = const std::string&;
    return !(
        fitsAny(ids, [&](Value id) { return finding.id().starts_with(id); }) &&
        fitsAny(causes, [&](Value cause) { return finding.cause.starts_with(cause); }) &&
        fitsAny(fields, [&](Value field) { return Suppression{.field = field}.covers(finding); }) &&
        fitsAny(files, [&](Value file) { return Suppression{.file = file}.covers(finding); }) &&
        fitsAny(severities, [&](Value name) { return name == nameOf(finding.severity); }) &&
        fitsAny(evidence, [&](Value name) { return name == nameOf(finding.evidence); }));
  });
  if (others != 0)
    report.stats["unselected"] += others;
}

} // namespace lockgap
