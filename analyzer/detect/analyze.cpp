#include "analyzer/detect/analyze.h"

#include "analyzer/detect/coverage.h"
#include "analyzer/support/kernel_version.h"
#include "analyzer/support/size_limits.h"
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
      // The size of what is no regular file is the largest number.
      if (source == module.table.sources.end() ||
          file_size(source->second.path, ignored) > limits::source.bytes())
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
  for (const LoggedModule& module : log.modules) {
    if (isTooOld(module.kernel))
      report.markIncomplete(fmt::format("it was recorded on Linux {}, and lockgap's model of the "
                                        "kernel holds only from {} on",
                                        module.kernel, oldestKernel));
  }
  if (log.modules.empty())
    report.markIncomplete("no instrumented module was loaded while the runtime was recording");
  else if (!driverDidSomething(trace))
    report.markIncomplete("the driver did nothing but load and unload: it needs a device or a "
                          "workload");
}

bool isStronger(const Finding& a, const Finding& b) {
  return std::pair(a.hidden == Hidden::No, a.evidence) >
         std::pair(b.hidden == Hidden::No, b.evidence);
}

} // namespace

AnalyzedLog::AnalyzedLog(std::filesystem::path file,
                         const std::vector<std::filesystem::path>& modules)
    : path(std::move(file)), log(readLog(path)), trace(traceOf(log, path, modules)),
      detections(detectRaces(trace)) {
  Sources sources(trace);
  for (Detection& detection : detections) {
    for (Access& access : detection.finding.accesses)
      sources.quote(access);
  }
}

void RunReport::add(const AnalyzedLog& analyzed) {
  report_.logs.push_back(analyzed.path);
  addHealth(analyzed.log, analyzed.trace, report_);
  for (Coverage& coverage : coverageOf(analyzed.trace))
    report_.addCoverage(std::move(coverage));
  for (const auto& [finding, sitePairs] : analyzed.detections) {
    const auto [known, added] = findings_.try_emplace(finding.id(), finding);
    if (!added && isStronger(finding, known->second))
      known->second = finding;
  }
}

Report RunReport::finish(bool all) && {
  for (auto& [id, finding] : findings_) {
    if (finding.hidden == Hidden::No || all)
      report_.findings.push_back(std::move(finding));
    else
      ++report_.hidden[finding.hidden];
  }
  sortByHarm(report_.findings);
  return std::move(report_);
}

Report analyze(const AnalyzeOptions& options) {
  RunReport report;
  for (const std::filesystem::path& path : options.logs)
    report.add(AnalyzedLog(path, options.modules));
  return std::move(report).finish(options.all);
}

} // namespace lockgap
