// The commands that read source code.

#include "analyzer/cli/commands.h"
#include "analyzer/report/render.h"
#include "analyzer/scan/scan.h"
#include "analyzer/sources/inputs.h"
#include "analyzer/summary/encoding.h"
#include "analyzer/support/error.h"
#include "analyzer/support/files.h"
#include "analyzer/support/interrupt.h"
#include "analyzer/support/progress.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <iostream>
#include <thread>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

sources::Shard gather(const ScanRequest& request, std::vector<std::string>& notes) {
  if (request.merges) {
    sources::Shard whole = sources::mergeShards(request.paths, notes);
    if (!request.tree.empty())
      whole.root = request.tree;
    return whole;
  }
  const InterruptScope scope;
  sources::Shard shard;
  const auto use = [&](const sources::Sources& found) {
    shard = summarise(found, request.shard,
                      request.jobs != 0 ? request.jobs
                                        : std::max(1U, std::thread::hardware_concurrency()));
  };
  if (!request.checkerArguments.empty()) {
    sources::withCheckerArguments(request.checkerArguments, use);
  } else if (!request.tree.empty()) {
    sources::withKernelTree(request.tree, request.paths, use);
  } else if (!request.database.empty()) {
    sources::withDatabase(request.database, request.paths, use);
  } else if (request.paths.size() == 1) {
    sources::withModuleDirectory(request.kernel, request.paths.front(), use);
    shard.root = fs::canonical(request.paths.front());
  } else {
    throw Error(request.paths.empty() ? "there is nothing to scan"
                                      : "several paths need --source or -p",
                "Give --source TREE PATH..., -p compile_commands.json, or one module's folder.");
  }
  return shard;
}

/// Returns the files that do not compile.
std::vector<sources::Summarised> load(sources::Shard& shard, scan::Program& program) {
  // A file that another includes is no unit of its own, unless only it compiles.
  std::map<std::string, bool> includerCompiles;
  for (const sources::Summarised& file : shard.files) {
    for (const std::string& name : file.includedSources)
      includerCompiles[name] |= !file.summary.empty();
  }
  std::vector<sources::Summarised> skipped;
  for (sources::Summarised& file : shard.files) {
    const auto includer = includerCompiles.find(file.name);
    if (includer != includerCompiles.end() && (includer->second || file.summary.empty()))
      continue;
    if (std::optional<summary::Unit> unit = summary::decode(std::exchange(file.summary, {})))
      program.add(std::move(*unit));
    else
      skipped.push_back(file);
  }
  program.link();
  return skipped;
}

void quoteSources(Report& report, const fs::path& root) {
  std::map<std::string, std::vector<std::string>> files;
  for (Finding& finding : report.findings) {
    for (Access& access : finding.accesses) {
      const auto [file, added] = files.try_emplace(access.place().file);
      if (std::error_code absent; added && fs::is_regular_file(root / file->first, absent))
        file->second = numberedLines(readFile(root / file->first, limits::source));
      access.quote(file->second);
    }
  }
}

template <typename Analyse> Report reportOn(const ScanRequest& request, Analyse analyse) {
  std::vector<std::string> notes;
  sources::Shard shard = gather(request, notes);
  scan::Program program;
  const std::vector<sources::Summarised> skipped = load(shard, program);
  Report report =
      analyse(program, scan::Options{request.threshold, request.all, {}, request.seeds});
  report.notes = std::move(notes);
  // Kbuild's checker sees the files that hold only tables, too.
  if (report.stat("functions") == 0 && request.checkerArguments.empty())
    report.markIncomplete(report.stat("files") == 0
                              ? "no file was scanned"
                              : "the files that were scanned have no function");
  report.stats["files_skipped"] = skipped.size();
  for (const sources::Summarised& file : skipped) {
    if (file.isConfiguredOut)
      report.notes.push_back(file.name +
                             " was skipped: its Makefile leaves it out of this configuration");
    else
      report.markIncomplete(file.name + " was skipped, as it does not compile: " + file.error);
  }
  report.sourceRoot = shard.root;
  quoteSources(report, shard.root);
  return report;
}

int writeSummaries(const ScanRequest& request, Format format) {
  const fs::path file = !request.output.empty()
                            ? request.output
                            : fs::path(fmt::format("lockgap-{}-of-{}.summaries",
                                                   request.shard->number, request.shard->count));
  sources::checkShardOutput(file);
  std::vector<std::string> notes;
  writeShard(file, gather(request, notes));
  progress("join the shards with `lockgap scan --merge FILE...`");
  return printWritten("summaries", file, format);
}

} // namespace

Report scanReport(const ScanRequest& request) {
  return reportOn(request, scan::findBreaches);
}

int scanCommand(const ScanRequest& request, const Output& output) {
  if (request.shard)
    return writeSummaries(request, output.format);
  Report report = scanReport(request);
  if (request.checkerArguments.empty())
    return printReport(std::move(report), output);
  // Most suppressions are for other files than this one, so they get no warning.
  output.review.applyTo(report);
  // As with sparse, a warning does not stop the build.
  writeWarnings(std::cerr, report);
  return exitClean;
}

int rulesCommand(const ScanRequest& request, Format format) {
  const Report report = reportOn(request, scan::listRules);
  if (format == Format::Json)
    writeRulesJson(std::cout, report);
  else if (request.asAnnotations)
    writeAnnotations(std::cout, report);
  else
    writeRules(std::cout, report);
  return report.exitStatus();
}

} // namespace lockgap
