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

/// Nothing unless the file is still what was compiled.
std::string compiledSource(const Trace& trace, const std::string& name) {
  for (const TracedModule& module : trace.modules()) {
    const auto source = module.table.sources.find(name);
    if (source == module.table.sources.end())
      continue;
    if (std::string text = readSourceIfAny(source->second.path);
        crc32Of(text) == source->second.crc32)
      return text;
  }
  return {};
}

} // namespace

AnalyzedLog::AnalyzedLog(const std::filesystem::path& file,
                         const std::vector<std::filesystem::path>& modules)
    : log(readLog(file)), trace(traceOf(log, file, modules)), detections(detectRaces(trace)) {
  SourceQuoter quoter([&](const std::string& name) { return compiledSource(trace, name); });
  for (Detection& detection : detections)
    quoter.quote(detection.finding);
}

Report analyze(const AnalyzeOptions& options) {
  RunReport report;
  for (const std::filesystem::path& file : options.logs) {
    const AnalyzedLog analyzed(file, options.modules);
    report.add(analyzed.log, analyzed.trace, analyzed.detections);
  }
  return std::move(report).finish(options.all);
}

} // namespace lockgap
