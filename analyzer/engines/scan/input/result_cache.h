#pragma once

#include "analyzer/engines/scan/input/components.h"
#include "analyzer/engines/scan/scan.h"

#include <atomic>

namespace lockgap::scan {

/// Analyses a component, unless its summaries, the options, the rules and lockgap itself are as
/// they were some other time. Several threads may use it at once.
class ResultCache {
public:
  /// `knowledge` is the user's folder of rules, if any.
  ResultCache(const std::filesystem::path& knowledge, KernelSeries series);

  Report reportOn(const Component& files, const Options& options);
  /// Brings the cache back within its bound, if anything was added to it.
  void prune() const;
  [[nodiscard]] unsigned analysed() const { return analysed_; }

private:
  std::filesystem::path folder_;
  std::string tools_;
  std::atomic<unsigned> analysed_ = 0;
};

} // namespace lockgap::scan
