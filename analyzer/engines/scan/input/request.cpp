#include "analyzer/engines/scan/input/request.h"

#include "analyzer/base/finding/quoting.h"
#include "analyzer/base/knowledge/rule_files.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/engines/scan/input/earlier_sources.h"
#include "analyzer/engines/scan/input/whole_scan.h"
#include "analyzer/kernel/sources/inputs.h"

#include <fmt/core.h>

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

unsigned threadsFor(const Request& request) {
  return request.jobs != 0 ? request.jobs : std::max(1U, std::thread::hardware_concurrency());
}

Shard summariseFor(const Request& request, const sources::Sources& found,
                   std::optional<ShardChoice> part) {
  Shard shard = summarise(found, request.knowledge, part, threadsFor(request));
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

/// `analyse` gets the components, and a function that reports on some of them.
template <typename Analyse>
Report reportOn(const Request& request, const Shard& shard, Analyse analyse) {
  knowledge::use(
      knowledge::readKnowledge(resource("knowledge"), request.knowledge, shard.series()).table);
  const auto [components, skipped, librariesApart] = partition(shard.files, threadsFor(request));
  ResultCache cache(request.knowledge, shard.series());
  Report report = analyse(components, [&](const std::vector<Component>& some) {
    return analyseAll(some, request.options, cache, threadsFor(request));
  });
  if (components.size() > 1)
    progress(fmt::format("{} components: {} analysed", components.size(), cache.analysed()));
  report.target = shard.target;
  report.kernel = shard.release;
  // Kbuild's checker sees the files that hold only tables, too.
  if (report.stat("functions") == 0 && request.checkerArguments.empty())
    report.markIncomplete(report.stat("files") == 0
                              ? "no file was scanned"
                              : "the files that were scanned have no function");
  report.stats["libraries_apart"] = librariesApart.size();
  if (!librariesApart.empty())
    report.notes.push_back(
        "These libraries have too many users, and were analysed apart from them: " +
        join(librariesApart, ", "));
  report.stats["files_skipped"] = skipped.size();
  for (const Summarised* file : skipped) {
    if (file->isConfiguredOut)
      report.notes.push_back(file->name +
                             " was skipped: its Makefile leaves it out of this configuration");
    else
      report.markIncomplete(file->name + " was skipped, as it does not compile: " + file->error);
  }
  report.sourceRoot = shard.root;
  SourceQuoter quoter(
      [&](const std::string& name) { return readSourceIfAny(report.sourceRoot / name); });
  for (Finding& finding : report.findings)
    quoter.quote(finding);
  return report;
}

Report reportOn(const Request& request) {
  std::vector<std::string> notes;
  Report report =
      reportOn(request, gather(request, std::nullopt, notes),
               [](const auto& components, auto analyse) { return analyse(components); });
  report.notes.insert(report.notes.begin(), notes.begin(), notes.end());
  return report;
}

bool areSame(const Component& one, const Component& other) {
  return std::ranges::equal(one, other, {}, &Summarised::summary, &Summarised::summary);
}

/// The files of the components that the other revision does not have as they are.
Component changedFiles(const std::vector<Component>& ours, const std::vector<Component>& theirs) {
  Component files;
  for (const Component& component : ours) {
    if (std::ranges::none_of(theirs, std::bind_front(areSame, component)))
      files.insert(files.end(), component.begin(), component.end());
  }
  std::ranges::sort(files, {}, &Summarised::name);
  return files;
}

Difference differenceOf(const Partition& before, const std::vector<Component>& after,
                        const Request& request, const auto& analyse) {
  Program earlier;
  Program today;
  load(changedFiles(before.components, after), earlier);
  load(changedFiles(after, before.components), today);
  Difference difference = compare(earlier, today, request.options);

  std::vector<Component> unchanged;
  std::ranges::copy_if(after, std::back_inserter(unchanged), [&](const Component& component) {
    return std::ranges::any_of(before.components, std::bind_front(areSame, component));
  });
  Report rest = analyse(unchanged);
  rest.stats["unchanged"] = std::ranges::count(rest.findings, Hidden::No, &Finding::hidden);
  for (const auto& [name, count] : rest.stats)
    difference.report.stats[name] += count;
  for (std::string& reason : rest.incompleteBecause)
    difference.report.markIncomplete(std::move(reason));
  for (const Summarised* file : before.skipped) {
    if (!file->isConfiguredOut)
      difference.report.markIncomplete(file->name + " of " + request.since +
                                       " does not compile: " + file->error);
  }
  return difference;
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
  return reportOn(request);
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
  revised.report = reportOn(request, after, [&](const auto& components, const auto& analyse) {
    Difference difference =
        differenceOf(partition(before.files, threadsFor(request)), components, request, analyse);
    difference.report.since.value().revision = request.since;
    revised.change = std::move(difference.change);
    return difference.report;
  });
  return revised;
}

Report reportRules(Request request) {
  request.options.listsRules = true;
  return reportOn(request);
}

void writeShard(const Request& request, ShardChoice part, const fs::path& file) {
  checkShardOutput(file);
  std::vector<std::string> notes;
  writeShard(file, gather(request, part, notes));
}

} // namespace lockgap::scan
