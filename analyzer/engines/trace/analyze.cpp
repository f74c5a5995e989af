#include "analyzer/engines/trace/analyze.h"

#include "analyzer/base/finding/quoting.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/engines/trace/detect/run_report.h"
#include "analyzer/engines/trace/module_search.h"

#include <fmt/format.h>

namespace lockgap {
namespace {

Log readLog(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_block_file(path, error))
    throw Error(fmt::format("{} is a block device", path.string()),
                "Copy the log off it first: head -c 256M DEVICE > lockgap.log");
  static_cast<void>(std::filesystem::file_size(path, error));
  if (error)
    throw Error(fmt::format("cannot read the log {}: {}", path.string(), error.message()),
                howToGetALog);
  return parseLog(readFile(path, limits::log), path.string());
}

Trace traceOf(const Log& log, const std::filesystem::path& path,
              const std::vector<std::filesystem::path>& givenModules) {
  std::vector<TracedModule> modules;
  modules.reserve(log.modules.size());
  for (const LoggedModule& module : log.modules)
    modules.push_back({module.name, module.firstSite, findSiteTable(module, path, givenModules)});
  return {log, std::move(modules), path.string()};
}

} // namespace

std::string compiledSource(const SourceVersions& sources, const std::string& name) {
  const auto source = sources.find(name);
  if (source == sources.end())
    return {};
  std::string text = readSourceIfAny(source->second.path);
  return crc32Of(text) == source->second.crc32 ? text : "";
}

AnalyzedLog::AnalyzedLog(const std::filesystem::path& file,
                         const std::vector<std::filesystem::path>& modules)
    : log(readLog(file)), trace(traceOf(log, file, modules)), detections(detectRaces(trace)) {
  SourceVersions sources;
  for (const TracedModule& module : trace.modules())
    sources.insert(module.table.sources.begin(), module.table.sources.end());
  SourceQuoter quoter(std::bind_front(compiledSource, std::move(sources)));
  for (Detection& detection : detections)
    quoter.quote(detection.finding);
}

Recorded analyze(const AnalyzeOptions& options) {
  RunReport report;
  for (const std::filesystem::path& file : options.logs) {
    const AnalyzedLog analyzed(file, options.modules);
    report.add(analyzed.log, analyzed.trace, analyzed.detections);
  }
  return std::move(report).finish(options.all);
}

} // namespace lockgap
