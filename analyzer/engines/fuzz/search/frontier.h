#pragma once

#include "analyzer/engines/fuzz/driver.h"
#include "analyzer/engines/fuzz/search/corpus.h"

#include <set>

namespace lockgap::fuzz {

/// Gives more time to the entries of the corpus that run a function in which much has not run yet,
/// and most where that is an access which `scan` suspects.
class Frontier {
public:
  Frontier(const Driver& driver, const std::set<SitePair>& suspected);

  void noteEntry(size_t entry, const Outcome& outcome);
  void noteOutcome(const Outcome& outcome);
  /// Sets each entry's worth anew.
  void weigh(Corpus& corpus) const;

private:
  struct Function {
    /// Of its sites that have not run.
    double worth = 0;
    std::vector<size_t> entries;
  };

  /// By the ids of the sites. The function is null for one that is no access.
  std::vector<std::pair<Function*, double>> sites_;
  std::map<std::string, Function> functions_;
};

} // namespace lockgap::fuzz
