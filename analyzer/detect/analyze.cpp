#include "analyzer/detect/analyze.h"

#include "analyzer/detect/coverage.h"
#include "analyzer/detect/races.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace lockgap {
namespace {

/// Quotes source lines, from files that are still what was compiled.
class Sources {
public:
  explicit Sources(const Trace& trace) : trace_(trace) {}

  void quote(Access& access) {
    const Frame& place = access.place();
    const auto [entry, added] = files_.try_emplace(place.file);
    if (added)
      entry->second = read(place.file);
    access.quote(entry->second);
  }

private:
  [[nodiscard]] std::vector<std::string> read(const std::string& name) const {
    for (const TracedModule& module : trace_.modules()) {
      const auto source = module.table.sources.find(name);
      std::error_code ignored;
      if (source == module.table.sources.end() || !is_regular_file(source->second.path, ignored))
        continue;
      std::ostringstream contents;
      contents << std::ifstream(source->second.path, std::ios::binary).rdbuf();
      if (crc32Of(contents.view()) != source->second.crc32)
        continue;
      return numberedLines(contents.str());
    }
    return {};
  }

  const Trace& trace_;
  std::map<std::string, std::vector<std::string>> files_;
};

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
  for (const char* name : {"accesses", "accesses_checked", "stalls", "stalled_us", "recorded_ms"}) {
    const auto counter = log.counters.find(name);
    report.stats[name] += counter == log.counters.end() ? 0 : counter->second;
  }
  if (const auto memory = log.counters.find("memory_bytes"); memory != log.counters.end())
    report.stats[memory->first] = std::max(report.stats[memory->first], memory->second);
  for (const auto& [name, count] : log.counters) {
    if (!name.starts_with("dropped_") || count == 0)
      continue;
    report.stats["dropped"] += count;
    report.stats[name] += count;
    report.markIncomplete(describeLoss(name, count));
  }
  for (const std::string& damage : log.damage)
    report.markIncomplete(damage);
  if (log.modules.empty())
    report.markIncomplete("no instrumented module was loaded while the runtime was recording");
  else if (!driverDidSomething(trace))
    report.markIncomplete("the driver did nothing but load and unload: it needs a device or a "
                          "workload");
}

std::set<std::uint32_t> sitesThatRanAt(const Trace& trace, const Frame& place) {
  std::set<std::uint32_t> sites;
  for (const AccessClass& access : trace.classes()) {
    if (access.place().line == place.line && access.place().function == place.function)
      sites.insert(access.siteId);
  }
  return sites;
}

bool isStronger(const Finding& a, const Finding& b) {
  return std::pair(a.hidden == Hidden::No, a.evidence) >
         std::pair(b.hidden == Hidden::No, b.evidence);
}

} // namespace

Report analyze(const AnalyzeOptions& options) {
  Report report;
  report.logs = options.logs;
  report.stats = {{"dropped", 0}, {"executions", 0}};
  std::map<std::string, Finding> findings;

  for (const std::filesystem::path& path : options.logs) {
    const Log log = readLog(path);
    const Trace trace = traceOf(log, path, options.modules);
    addHealth(log, trace, report);
    for (Coverage& coverage : coverageOf(trace))
      report.addCoverage(std::move(coverage));
    Sources sources(trace);
    for (auto& [finding, sitePairs] : detectRaces(trace)) {
      for (Access& access : finding.accesses)
        sources.quote(access);
      const auto [known, added] = findings.try_emplace(finding.id(), finding);
      if (!added && isStronger(finding, known->second))
        known->second = std::move(finding);
    }
  }

  for (auto& [id, finding] : findings) {
    if (finding.hidden == Hidden::No || options.all)
      report.findings.push_back(std::move(finding));
    else
      ++report.hidden[finding.hidden];
  }
  sortByHarm(report.findings);
  return report;
}

std::set<std::string> functionsThatRan(const AnalyzeOptions& options) {
  std::set<std::string> functions;
  for (const std::filesystem::path& path : options.logs) {
    const Log log = readLog(path);
    const Trace trace = traceOf(log, path, options.modules);
    for (const CallPath& call : trace.paths())
      functions.insert(call.function->frames.front().function);
    // Those that were inlined.
    for (const AccessClass& access : trace.classes()) {
      for (const Frame& frame : access.frames())
        functions.insert(frame.function);
    }
  }
  return functions;
}

std::string confirmationPlan(const AnalyzeOptions& options, const std::vector<Finding>& suspects) {
  const Log log = readLog(options.logs.front());
  const Trace trace = traceOf(log, options.logs.front(), options.modules);
  std::vector<Detection> detections = detectRaces(trace);
  std::erase_if(detections, [&](const Detection& detection) {
    return detection.finding.hidden != Hidden::No && !options.all;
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
        plan += fmt::format("{:<{}}\n", fmt::format("{} {} {}", i, site, otherSite),
                            LOCKGAP_PLAN_LINE_BYTES - 1);
    }
  }
  return plan;
}

} // namespace lockgap
