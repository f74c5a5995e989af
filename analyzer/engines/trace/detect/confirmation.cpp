#include "analyzer/engines/trace/detect/confirmation.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockgap {
namespace {

std::set<std::uint32_t> sitesThatRanAt(const Trace& trace, const Frame& place) {
  std::set<std::uint32_t> sites;
  for (const AccessClass& access : trace.classes()) {
    if (access.place().line == place.line && access.place().function == place.function)
      sites.insert(access.siteId);
  }
  return sites;
}

} // namespace

std::string planLine(size_t finding, std::uint32_t site, std::uint32_t otherSite) {
  return fmt::format("{:<{}}\n", fmt::format("{} {} {}", finding, site, otherSite),
                     LOCKGAP_PLAN_LINE_BYTES - 1);
}

std::string confirmationPlan(const Trace& trace, std::vector<Detection> detections, bool all,
                             const std::vector<Finding>& suspects) {
  std::erase_if(detections, [&](const Detection& detection) {
    const Finding& finding = detection.finding;
    const bool isOpen = finding.hidden == Hidden::No || finding.hidden == Hidden::UnknownCallback;
    return finding.evidence == Evidence::Witnessed || !(isOpen || all);
  });
  // If there are more than the runtime has room for, those shown by default go first.
  std::ranges::stable_partition(detections, [](const Detection& detection) {
    return detection.finding.hidden == Hidden::No;
  });
  for (const Finding& suspect : suspects) {
    Detection detection{suspect};
    const std::set<std::uint32_t> others = sitesThatRanAt(trace, suspect.accesses[1].place());
    for (const std::uint32_t site : sitesThatRanAt(trace, suspect.accesses[0].place())) {
      for (const std::uint32_t other : others)
        detection.sitePairs.emplace(site, other);
    }
    if (!detection.sitePairs.empty())
      detections.push_back(std::move(detection));
  }

  std::string plan;
  size_t pairs = 0;
  for (size_t i = 0; i < std::min<size_t>(detections.size(), LOCKGAP_PLAN_MAX_FINDINGS); ++i) {
    for (const auto& [site, otherSite] : detections[i].sitePairs) {
      if (pairs++ < LOCKGAP_PLAN_MAX_PAIRS)
        plan += planLine(i, site, otherSite);
    }
  }
  return plan;
}

} // namespace lockgap
