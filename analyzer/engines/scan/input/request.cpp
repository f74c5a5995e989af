#include "analyzer/engines/scan/input/request.h"

#include "analyzer/base/finding/quoting.h"
#include "analyzer/base/knowledge/rule_files.h"
#include "analyzer/base/summary/encoding.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/engines/scan/input/earlier_sources.h"
#include "analyzer/kernel/sources/inputs.h"

#include <thread>
#include <utility>

namespace lockgap::scan {
namespace {

namespace fs = std::filesystem;

void withSources(const Request& request, const sources::UseSources& use) {
  const InterruptScope scope;
  if (!request.checkerArguments.empty())
    sources::withCheckerArguments(request.checkerArguments, use);
  else if (!request.kernel.source.empty())
    sources::withKernelTree(request.kernel, request.paths, use);
  else if (!request.database.empty())
    sources::withDatabase(request.database, request.paths, use);
  else if (request.paths.size() == 1)
    sources::withModuleDirectory(request.kernel, request.paths.front(), use);
  else
    throw Error(request.paths.empty() ? "there is nothing to scan"
                                      : "several paths need --source or -p",
                "Give --source TREE PATH..., -p compile_commands.json, or one module's folder.");
}

/// A module's folder is built in a copy.
std::optional<fs::path> moduleFolderOf(const Request& request) {
  if (request.checkerArguments.empty() && request.kernel.source.empty() &&
      request.database.empty() && request.paths.size() == 1 && is_directory(request.paths.front()))
    return fs::canonical(request.paths.front());
  return std::nullopt;
}

Shard summariseFor(const Request& request, const sources::Sources& found,
                   std::optional<ShardChoice> part) {
  Shard shard = summarise(found, request.knowledge, part,
                          request.jobs != 0 ? request.jobs
                                            : std::max(1U, std::thread::hardware_concurrency()));
  const std::optional<fs::path> folder = moduleFolderOf(request);
  shard.root = folder.value_or(shard.root);
  shard.target = folder || request.paths.empty()
                     ? fs::path(shard.root).filename().string()
                     : join({request.paths.begin(), request.paths.end()}, ", ");
  return shard;
}

Shard gather(const Request& request, std::optional<ShardChoice> part,
             std::vector<std::string>& notes) {
  Shard shard;
  if (!request.merges) {
    withSources(request,
                [&](const sources::Sources& found) { shard = summariseFor(request, found, part); });
    return shard;
  }
  shard = mergeShards(request.paths, notes);
  if (!request.kernel.source.empty())
    shard.root = request.kernel.source;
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

template <typename Analyse> Report reportOn(const Request& request, Shard shard, Analyse analyse) {
  knowledge::use(
      knowledge::readKnowledge(resource("knowledge"), request.knowledge, shard.series()).table);
  Program program;
  const std::vector<Summarised> skipped = load(shard, program);
  Report report = analyse(program, request.options);
  report.target = shard.target;
  report.kernel = shard.release;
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

template <typename Analyse> Report reportOn(const Request& request, Analyse analyse) {
  std::vector<std::string> notes;
  Report report = reportOn(request, gather(request, std::nullopt, notes), analyse);
  report.notes.insert(report.notes.begin(), notes.begin(), notes.end());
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

void checkRevision(const Request& request) {
  if (const fs::path folder = moduleFolderOf(request).value_or(request.kernel.source);
      is_directory(folder))
    static_cast<void>(sources::Revision(folder, request.since));
}

Revised reportChange(const Request& request) {
  checkRevision(request);
  Revised revised;
  Shard before;
  Shard after;
  withSources(request, [&](const sources::Sources& found) {
    after = summariseFor(request, found, std::nullopt);
    const EarlierSources earlier(found, after.root, request.since);
    before = summariseFor(request, earlier.sources(), std::nullopt);
    revised.changedLines = earlier.changedLines();
  });
  revised.report =
      reportOn(request, std::move(after), [&](Program& program, const Options& options) {
        Program earlier;
        const std::vector<Summarised> skipped = load(before, earlier);
        Difference difference = compare(earlier, program, options);
        for (const Summarised& file : skipped) {
          if (!file.isConfiguredOut)
            difference.report.markIncomplete(file.name + " of " + request.since +
                                             " does not compile: " + file.error);
        }
        difference.report.since.value().revision = request.since;
        revised.change = std::move(difference.change);
        return difference.report;
      });
  return revised;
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
