#pragma once

#include "analyzer/engines/fuzz/guest.h"
#include "analyzer/engines/trace/analyze.h"

namespace lockgap::fuzz {

/// What the guests of one search have recorded, as one report.
class Recordings {
public:
  /// Takes in those of `boots` that it has not seen.
  void catchUp(const std::vector<Boot>& boots);

  /// With the log of a guest that is still running, if there is one.
  [[nodiscard]] Recorded soFar(bool all, const std::filesystem::path& openLog = {});
  /// The pairs of sites that make up a finding.
  [[nodiscard]] std::set<SitePair> sitesOf(const Finding& finding) const;

private:
  void add(const std::filesystem::path& log, RunReport& races);

  size_t seen_ = 0;
  bool hasDriverWorked_ = false;
  RunReport races_;
  /// What happened in the guests, apart from races.
  Report guests_;
  std::map<std::pair<std::string, Hidden>, std::set<SitePair>> sites_;
};

} // namespace lockgap::fuzz
