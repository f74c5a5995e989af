#include "analyzer/engines/fuzz/search/frontier.h"

#include <utility>

namespace lockgap::fuzz {

Frontier::Frontier(const Driver& driver, const std::set<SitePair>& suspected)
    : sites_(driver.sites.size()) {
  constexpr double suspectedSiteWorth = 20;
  for (size_t id = 0; const Site& site : driver.sites) {
    // What was inlined into a function counts as its own.
    if (site.isAccess() && !site.frames.empty())
      sites_[id] = {&functions_[site.frames.back().function], 1};
    ++id;
  }
  for (const auto& [one, other] : suspected)
    sites_[one].second = sites_[other].second = suspectedSiteWorth;
  for (const auto& [function, worth] : sites_) {
    if (function != nullptr)
      function->worth += worth;
  }
}

void Frontier::noteEntry(size_t entry, const Outcome& outcome) {
  for (const AccessSeen& access : outcome.accesses) {
    Function* function = access.site < sites_.size() ? sites_[access.site].first : nullptr;
    if (function != nullptr && (function->entries.empty() || function->entries.back() != entry))
      function->entries.push_back(entry);
  }
}

void Frontier::noteOutcome(const Outcome& outcome) {
  for (const AccessSeen& access : outcome.accesses) {
    if (access.site < sites_.size() && sites_[access.site].first != nullptr)
      sites_[access.site].first->worth -= std::exchange(sites_[access.site].second, 0);
  }
}

void Frontier::weigh(Corpus& corpus) const {
  std::vector<double> shares(corpus.size());
  for (const auto& [name, function] : functions_) {
    for (const size_t entry : function.entries)
      shares[entry] += function.worth / static_cast<double>(function.entries.size());
  }
  for (size_t entry = 0; entry < corpus.size(); ++entry)
    corpus[entry].account.worth = corpus[entry].merit * std::sqrt(1 + shares[entry]);
}

} // namespace lockgap::fuzz
