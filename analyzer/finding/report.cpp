#include "analyzer/finding/report.h"

#include "analyzer/support/exit_status.h"

#include <algorithm>
#include <utility>

namespace lockgap {

void Report::markIncomplete(std::string reason) {
  if (std::ranges::find(incompleteBecause, reason) == incompleteBecause.end())
    incompleteBecause.push_back(std::move(reason));
}

unsigned Report::hiddenCount() const {
  unsigned total = 0;
  for (const auto& [reason, count] : hidden)
    total += count;
  return total;
}

int Report::exitStatus() const {
  if (!findings.empty() || !exploration.failures.empty() ||
      (exploration.racesAreFindings && !exploration.races.empty()))
    return exitFindings;
  return isComplete() ? exitClean : exitIncomplete;
}

} // namespace lockgap
