// The commands that read source code.

#include "analyzer/base/support/progress.h"
#include "analyzer/cli/commands.h"
#include "analyzer/report/render.h"

#include <fmt/core.h>

#include <iostream>

namespace lockgap {

int scanCommand(const ScanRequest& request, const Output& output) {
  // Newer kernels first try their checker on a file that is not named like C.
  if (!request.checkerArguments.empty() && !request.checkerArguments.back().ends_with(".c") &&
      std::filesystem::is_regular_file(request.checkerArguments.back()))
    return exitClean;
  if (request.shard) {
    std::filesystem::path file = request.output;
    if (file.empty())
      file = fmt::format("lockgap-{}-of-{}.summaries", request.shard->number, request.shard->count);
    scan::writeShard(request, *request.shard, file);
    progress("join the shards with `lockgap scan --merge FILE...`");
    return printWritten("summaries", file, output.format);
  }
  Report report =
      request.since.empty() ? scan::reportViolations(request) : scan::reportChange(request).report;
  if (request.checkerArguments.empty())
    return printReport(std::move(report), output);
  // Most suppressions are for other files than this one, so they get no warning.
  output.review.applyTo(report);
  // As with sparse, a warning does not stop the build.
  writeWarnings(std::cerr, report);
  return exitClean;
}

int rulesCommand(const ScanRequest& request, Format format) {
  const Report report = scan::reportRules(request);
  if (format == Format::Json)
    writeRulesJson(std::cout, report);
  else if (request.asAnnotations)
    writeAnnotations(std::cout, report);
  else
    writeRules(std::cout, report);
  return report.exitStatus();
}

} // namespace lockgap
