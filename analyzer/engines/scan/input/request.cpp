#include "analyzer/engines/scan/input/request.h"

#include "analyzer/base/finding/quoting.h"
#include "analyzer/base/knowledge/rule_files.h"
#include "analyzer/base/summary/encoding.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/kernel/sources/inputs.h"

#include <thread>
#include <utility>

namespace lockgap::scan {
namespace {

namespace fs = std::filesystem;

Shard gather(const Request& request, std::optional<ShardChoice> part,
             std::vector<std::string>& notes) {
  if (request.merges) {
    Shard whole = mergeShards(request.paths, notes);
    if (!request.kernel.source.empty())
      whole.root = request.kernel.source;
    return whole;
  }
  const InterruptScope scope;
  Shard shard;
  const auto use = [&](const sources::Sources& found) {
    shard = summarise(found, request.knowledge, part,
                      request.jobs != 0 ? request.jobs
                                        : std::max(1U, std::thread::hardware_concurrency()));
  };
  if (!request.checkerArguments.empty()) {
    sources::withCheckerArguments(request.checkerArguments, use);
  } else if (!request.kernel.source.empty()) {
    sources::withKernelTree(request.kernel, request.paths, use);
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
std::vector<Summarised> load(Shard& shard, Program& program) {
  // A file that another includes is no unit of its own, unless only it compiles.
  std::map<std::string, bool> includerCompiles;
  for (const Summarised& file : shard.files) {
    for (const std::string& name : file.includedSources)
      includerCompiles[name] |= !file.summary.empty();
  }
  std::vector<Summarised> skipped;
  for (Summarised& file : shard.files) {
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

template <typename Analyse> Report reportOn(const Request& request, Analyse analyse) {
  std::vector<std::string> notes;
  Shard shard = gather(request, std::nullopt, notes);
  knowledge::use(
      knowledge::readKnowledge(resource("knowledge"), request.knowledge, shard.series()).table);
  Program program;
  const std::vector<Summarised> skipped = load(shard, program);
  Report report = analyse(program, request.options);
  report.notes = std::move(notes);
  // Kbuild's checker sees the files that hold only tables, too.
  if (report.stat("functions") == 0 && request.checkerArguments.empty())
    report.markIncomplete(report.stat("files") == 0
                              ? "no file was scanned"
                              : "the files that were scanned have no function");
  report.stats["files_skipped"] = skipped.size();
  for (const Summarised& file : skipped) {
    if (file.isConfiguredOut)
      report.notes.push_back(file.name +
                             " was skipped: its Makefile leaves it out of this configuration");
    else
      report.markIncomplete(file.name + " was skipped, as it does not compile: " + file.error);
  }
  report.sourceRoot = shard.root;
  SourceQuoter quoter(
      [&](const std::string& name) { return readSourceIfAny(report.sourceRoot / name); });
  for (Finding& finding : report.findings)
    quoter.quote(finding);
  return report;
}

} // namespace

Request requestFor(const Target& target, const Kernel& kernel) {
  if (!target.directory.empty())
    return {.paths = {target.directory}, .kernel = {kernel.buildTree}};
  Request request{
      .kernel = {.architecture = &kernel.architecture(), .source = kernelSource(kernel)}};
  for (const std::string& pattern : target.profile.sources) {
    for (const fs::path& match : matchingPaths(request.kernel.source, pattern)) {
      if (match.extension() == ".c" || is_directory(match))
        request.paths.push_back(match.lexically_relative(request.kernel.source));
    }
  }
  return request;
}

Report reportViolations(const Request& request) {
  return reportOn(request, findViolations);
}

Report reportRules(const Request& request) {
  return reportOn(request, listRules);
}

void writeShard(const Request& request, ShardChoice part, const fs::path& file) {
  checkShardOutput(file);
  std::vector<std::string> notes;
  writeShard(file, gather(request, part, notes));
}

} // namespace lockgap::scan
