#include "analyzer/engines/scan/input/summary_cache.h"

#include "analyzer/base/summary/archive.h"
#include "analyzer/base/summary/encoding.h"
#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/parallel.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/kbuild/kbuild.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>
#include <xxhash.h>

namespace lockgap::scan {
namespace {

namespace fs = std::filesystem;

/// Stands for the root in what is stored, so that a copy of the tree finds the same entries.
constexpr std::string_view rootMark = "\x01";

constexpr std::uintmax_t mostBytesKept = std::uintmax_t{4} << 30U;

void showProgress(size_t done, size_t total) {
  constexpr size_t width = 30;
  transientProgress(fmt::format("[{:<{}}] {} of {} files", std::string(done * width / total, '#'),
                                width, done, total));
}

struct Task {
  size_t job = 0;
  std::shared_ptr<Precompiled> precompiled;
  bool onlyPrecompiles = false;
};

/// The users of a preamble come together, so that few are on the disk at a time. It is compiled
/// some turns before them, so that they need not wait.
std::vector<Task> tasksFor(size_t jobs, std::vector<Preamble> preambles, unsigned threads) {
  std::vector<Task> tasks;
  std::deque<Task> waiting;
  std::vector<bool> hasPreamble(jobs);
  for (Preamble& preamble : preambles) {
    const auto precompiled = std::make_shared<Precompiled>();
    precompiled->preamble = std::move(preamble);
    tasks.push_back({precompiled->preamble.users.front(), precompiled, true});
    for (; waiting.size() > size_t{4} * threads; waiting.pop_front())
      tasks.push_back(std::move(waiting.front()));
    for (const size_t user : precompiled->preamble.users) {
      waiting.push_back({user, precompiled});
      hasPreamble[user] = true;
    }
  }
  std::ranges::move(waiting, std::back_inserter(tasks));
  for (size_t job = 0; job < jobs; ++job) {
    if (!hasPreamble[job])
      tasks.push_back({job});
  }
  return tasks;
}

} // namespace

struct SummaryCache::Entry {
  Summarised result;
  /// As the compiler named them.
  std::vector<std::string> headers;
  std::uint64_t digest = 0;

  template <typename Archive> void serialize(Archive& archive) { archive(result, headers, digest); }
};

SummaryCache::SummaryCache(const sources::Sources& sources, const fs::path& knowledge)
    : sources_(sources), compiler_(sources, knowledge), folder_(cacheDirectory() / "summaries") {
  Fingerprint print;
  for (const char* part : {"lockgap-cc", "lockgap-scan.so", "include", "knowledge"})
    print.addContents(resource(part));
  addUsersKnowledge(print, knowledge);
  tools_ = print.addIdentity(clangProgram()).hex();
}

void SummaryCache::prune() const {
  if (compiled_ != 0)
    pruneToSize(folder_, mostBytesKept);
}

std::string SummaryCache::portable(const std::string& text) const {
  return sources_.root == "/" ? text : replaceAll(text, sources_.root.native(), rootMark);
}

std::optional<fs::path> SummaryCache::replacementOf(const fs::path& file) const {
  for (const auto& [name, replacement] : sources_.replaced) {
    if (fs::path(name).filename() == file.filename() &&
        sources::nameOfSource(file, sources_.root) == name)
      return replacement;
  }
  return std::nullopt;
}

std::uint64_t SummaryCache::digestOf(const sources::CompileJob& job,
                                     const std::vector<std::string>& files) {
  std::vector<std::uint64_t> digests;
  for (const std::string& name : files) {
    const std::string file = replaceAll(name, rootMark, sources_.root.native());
    const std::string path = file.starts_with('/') ? file : job.directory.native() + "/" + file;
    const std::scoped_lock lock(mutex_);
    const auto [entry, added] = digests_.try_emplace(path);
    if (!added) {
      digests.push_back(entry->second);
      continue;
    }
    const fs::path source = replacementOf(path).value_or(path);
    if (std::error_code unusable; fs::is_regular_file(source, unusable)) {
      const std::string contents = readFile(source, limits::source);
      entry->second = XXH3_64bits(contents.data(), contents.size());
    }
    digests.push_back(entry->second);
  }
  return XXH3_64bits(digests.data(), digests.size() * sizeof(std::uint64_t));
}

Summarised SummaryCache::compile(const sources::CompileJob& job, const fs::path& file,
                                 Precompiled* preamble) {
  const TemporaryDirectory scratch;
  const fs::path output = scratch.path() / "summary";
  const Compiled compiled = compiler_.summarise(job, preamble, output);
  Entry entry{{job.name, compiled.hasSucceeded ? readFile(output) : "", compiled.error}};
  for (const std::string& header : compiled.headers) {
    entry.headers.push_back(portable(header));
    if (header.ends_with(".c"))
      entry.result.includedSources.push_back(
          sources::nameOfSource(job.directory / header, sources_.root));
  }
  entry.digest = digestOf(job, entry.headers);
  // Two failures are not cached, as they may pass with no listed file changing: a missing header,
  // and a compiler that was killed.
  if (compiled.hasSucceeded || compiled.error.find(": error: ") != std::string::npos ||
      job.isConfiguredOut)
    replaceFile(file, summary::sealed(summary::bytesOf(entry)));
  return std::move(entry.result);
}

Digests SummaryCache::digestInputs() {
  std::set<fs::path> folders;
  for (const sources::CompileJob& job : sources_.jobs) {
    digestOf(job, {job.source});
    const fs::path folder = (job.directory / job.source).parent_path();
    if (folders.insert(folder).second) {
      const std::vector<fs::path> headers = matchingPaths(folder, "*.h");
      digestOf(job, {headers.begin(), headers.end()});
    }
  }
  const std::string ownHeaders = resourceDirectory();
  Digests inputs;
  for (const auto& [path, digest] : digests_) {
    if (path.starts_with(ownHeaders))
      continue;
    // autoconf.h lies in a cache whose path varies, so it gets a fixed name.
    const bool isConfiguration = path.ends_with("/include/generated/autoconf.h");
    inputs[isConfiguration ? "the kernel's configuration"
                           : sources::nameOfSource(path, sources_.root)] = digest;
  }
  return inputs;
}

std::optional<SummaryCache::Entry> SummaryCache::recall(const fs::path& file,
                                                        const sources::CompileJob& job) {
  // The time is that of the last use, which keeps it from being pruned.
  std::error_code absent;
  fs::last_write_time(file, fs::file_time_type::clock::now(), absent);
  if (absent)
    return std::nullopt;
  const std::string stored = readFile(file);
  const auto bytes = summary::unsealed(stored);
  std::optional<Entry> entry = bytes ? summary::recordOf<Entry>(*bytes) : std::nullopt;
  return entry && entry->digest == digestOf(job, entry->headers) ? entry : std::nullopt;
}

fs::path SummaryCache::entryFor(const sources::CompileJob& job) {
  Fingerprint print;
  print.add(tools_).add(job.name).add(std::to_string(digestOf(job, {job.source})));
  for (const std::string& flag : job.flags)
    print.add(portable(flag));
  return folder_ / print.add(job.name).hex();
}

std::vector<Summarised> SummaryCache::summarise(const std::vector<const sources::CompileJob*>& jobs,
                                                unsigned threads) {
  std::vector<Summarised> results(jobs.size());
  std::vector<fs::path> files(jobs.size());
  forEachInParallel(jobs.size(), threads, [&](size_t index) {
    files[index] = entryFor(*jobs[index]);
    std::optional<Entry> entry = recall(files[index], *jobs[index]);
    // Two revisions that differ only in a header must not take each other's place.
    if (!entry && !sources_.replaced.empty())
      entry = recall(files[index] += "-earlier", *jobs[index]);
    if (entry)
      results[index] = std::move(entry->result);
  });

  std::vector<size_t> missing;
  std::vector<const sources::CompileJob*> missingJobs;
  for (size_t index = 0; index < jobs.size(); ++index) {
    if (results[index].name.empty()) {
      missing.push_back(index);
      missingJobs.push_back(jobs[index]);
    }
  }
  std::vector<Task> tasks = tasksFor(
      missing.size(),
      sources_.replaced.empty() ? findPreambles(missingJobs) : std::vector<Preamble>(), threads);
  forEachInParallel(tasks.size(), threads, [&](size_t turn) {
    const Task task = std::move(tasks[turn]);
    const size_t index = missing[task.job];
    if (task.onlyPrecompiles)
      return compiler_.precompile(*jobs[index], *task.precompiled);
    results[index] = compile(*jobs[index], files[index], task.precompiled.get());
    const std::scoped_lock lock(mutex_);
    showProgress(++compiled_, missing.size());
  });
  for (size_t index = 0; index < jobs.size(); ++index)
    results[index].isConfiguredOut = jobs[index]->isConfiguredOut;
  return results;
}

} // namespace lockgap::scan
