#include "analyzer/engines/trace/detect/run_report.h"

#include "analyzer/base/support/kernel_version.h"
#include "analyzer/engines/trace/detect/blind_spots.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockgap {
namespace {

std::string describeLoss(const std::string& counter, std::uint64_t count) {
  static const std::map<std::string, std::string> losses{
      {"dropped_queue_full", "records did not fit in the queue (raise memory_mb)"},
      {"dropped_table_full", "facts did not fit in a table (raise memory_mb)"},
      {"dropped_too_many_tasks", "calls came from tasks that had no slot (raise memory_mb)"},
      {"dropped_path_too_deep", "calls were nested too deeply to follow"},
      {"dropped_too_many_locks", "locks were taken while too many others were held"},
      {"dropped_write_failed", "writes to the log failed (is its disk full?)"}};
  const auto loss = losses.find(counter);
  return fmt::format("{} {}", count, loss == losses.end() ? counter : loss->second);
}

void addHealth(const Log& log, const Trace& trace, Report& report) {
  report.stats["log_bytes"] += log.bytes;
  report.stats["distinct_accesses"] += trace.classes().size();
  report.stats["call_path_pairs"] += trace.pathPairCount();
  for (const char* name :
       {"accesses", "accesses_checked", "stalls", "stalled_us", "recorded_ms", "promises_checked"})
    report.stats[name] += log.counter(name);
  if (const auto memory = log.counters.find("memory_bytes"); memory != log.counters.end())
    report.stats[memory->first] = std::max(report.stats[memory->first], memory->second);
  for (const auto& [name, count] : log.counters) {
    if (!name.starts_with("dropped_") || count == 0)
      continue;
    report.stats["dropped"] += count;
    report.stats[name] += count;
    report.markIncomplete(describeLoss(name, count) + whereLimitWasMet(trace, name));
  }
  for (const std::string& damage : log.damage)
    report.markIncomplete(damage);
  for (const LoggedModule& module : log.modules) {
    if (isTooOld(module.kernel))
      report.markIncomplete(fmt::format("it was recorded on Linux {}, and lockgap's model of the "
                                        "kernel holds only from {} on",
                                        module.kernel, oldestKernel));
  }
  if (log.modules.empty())
    report.markIncomplete("no instrumented module was loaded while the runtime was recording");
  else if (!driverDidSomething(trace))
    report.markIncomplete(driverDidNothing);
}

bool isStronger(const Finding& a, const Finding& b) {
  return std::tuple(a.hidden, a.severity, b.evidence) <
         std::tuple(b.hidden, b.severity, a.evidence);
}

void noteLocks(const Trace& trace, LockTable& table) {
  for (const AccessClass& access : trace.classes()) {
    LockTable::Locks locks;
    for (const Hold& hold : access.locks)
      locks.insert(*hold.name);
    table.note({access.place().function, *access.field, access.isWrite()}, locks);
  }
}

} // namespace

void RunReport::add(const Log& log, const Trace& trace, const std::vector<Detection>& detections) {
  report_.logs.emplace_back(trace.name());
  addHealth(log, trace, report_);
  report_.blindSpots.merge(blindSpotsOf(log, trace));
  for (Coverage& coverage : coverageOf(trace, sitesRun_))
    report_.addCoverage(std::move(coverage));
  noteLocks(trace, report_.lockTable);
  for (const auto& [line, ran] : linesOf(trace))
    recorded_.lines[line] |= ran;
  for (const TracedModule& module : trace.modules()) {
    recorded_.summaries[module.name] = module.table.summaries;
    recorded_.sources.insert(module.table.sources.begin(), module.table.sources.end());
    for (const Site& site : module.table.sites) {
      if (site.isAccess() && !site.frames.empty())
        recorded_.sites.insert(
            {site.frames.front().function, site.name, site.kind == Site::Kind::Write});
    }
  }
  if (!log.modules.empty()) {
    report_.target = log.modules.back().name;
    report_.kernel = log.modules.back().kernel;
  }
  for (const auto& [finding, sitePairs] : detections) {
    const auto [known, added] = findings_.try_emplace(finding.id(), finding);
    if (!added && isStronger(finding, known->second))
      known->second = finding;
  }
}

Recorded RunReport::finish(bool all) && {
  for (auto& [id, finding] : findings_) {
    if (finding.hidden == Hidden::No || all)
      report_.findings.push_back(std::move(finding));
    else
      ++report_.hidden[finding.hidden];
  }
  sortByHarm(report_.findings);
  recorded_.report = std::move(report_);
  return std::move(recorded_);
}

} // namespace lockgap
