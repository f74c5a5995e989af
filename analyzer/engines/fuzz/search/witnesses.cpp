#include "analyzer/engines/fuzz/search/witnesses.h"

#include <algorithm>

namespace lockgap::fuzz {
namespace {

constexpr unsigned mostTries = 6;

} // namespace

unsigned Witnesses::triesOf(const Unsettled& finding) const {
  const auto found = tries_.find(finding.id);
  return found == tries_.end() ? 0 : found->second;
}

bool Witnesses::empty() const {
  return std::ranges::all_of(
      findings_, [&](const Unsettled& finding) { return triesOf(finding) == mostTries; });
}

Trial Witnesses::next() {
  const Unsettled& finding = *std::ranges::min_element(findings_, {}, [&](const Unsettled& each) {
    return std::pair(triesOf(each) == mostTries,
                     triesOf(each) + 2 * static_cast<unsigned>(each.severity));
  });
  const unsigned tries = tries_[finding.id]++;
  const std::vector<Program> leads = aims_.leadsTo(finding.sites);
  // Two tasks that loop meet within a short stall. A timer or a slow action needs a long one.
  constexpr std::array<unsigned, mostTries> percents{5, 5, 10, 25, 50, 100};
  const unsigned percent = percents.at(tries);
  return {.program = allAtOnce(leads[tries % leads.size()]),
          .repeatsFor = std::chrono::milliseconds(60 + 6 * percent),
          .stallPercent = percent,
          .planned = {finding.sites.begin(), finding.sites.end()}};
}

} // namespace lockgap::fuzz
