#include "analyzer/engines/scan/input/whole_scan.h"

#include "analyzer/base/support/parallel.h"

namespace lockgap::scan {
namespace {

Report sumOf(std::vector<Report> parts) {
  Report sum = emptyReport();
  for (Report& part : parts) {
    std::ranges::move(part.findings, std::back_inserter(sum.findings));
    std::ranges::move(part.rules, std::back_inserter(sum.rules));
    for (const auto& [filter, count] : part.hidden)
      sum.hidden[filter] += count;
    for (const auto& [name, count] : part.stats)
      sum.stats[name] += count;
    for (std::string& reason : part.incompleteBecause)
      sum.markIncomplete(std::move(reason));
    for (const auto& [key, locks] : part.lockTable.rows())
      sum.lockTable.note(key, locks);
  }
  sortAndDistinguish(sum.findings);
  std::ranges::stable_sort(
      sum.rules, {}, [](const Rule& rule) { return std::tie(rule.declaredIn, rule.variable); });
  return sum;
}

} // namespace

Report analyseAll(const std::vector<Component>& components, const Options& options,
                  ResultCache& cache, unsigned threads) {
  std::vector<Report> parts(components.size());
  forEachInParallel(components.size(), threads, [&](size_t index) {
    parts[index] = cache.reportOn(components[index], options);
  });
  cache.prune();
  return sumOf(std::move(parts));
}

} // namespace lockgap::scan
