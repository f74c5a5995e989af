#include "analyzer/engines/scan/input/summary_cache.h"

#include "analyzer/base/summary/archive.h"
#include "analyzer/base/summary/encoding.h"
#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/kbuild/kbuild.h"

#include <algorithm>
#include <set>
#include <xxhash.h>

namespace lockgap::scan {
namespace {

namespace fs = std::filesystem;

/// Stands for the root in what is stored, so that a copy of the tree finds the same entries.
constexpr std::string_view rootMark = "\x01";

constexpr std::uintmax_t mostBytesKept = std::uintmax_t{4} << 30U;

std::string moduleOf(const sources::CompileJob& job) {
  constexpr std::string_view flag = "-DKBUILD_MODNAME=";
  const auto found = std::ranges::find_if(
      job.flags, [&](const std::string& word) { return word.starts_with(flag); });
  return found == job.flags.end() ? "" : replaceAll(found->substr(flag.size()), "\"", "");
}

std::string firstError(const ProcessResult& result) {
  const std::vector<std::string> lines = splitLines(result.errors);
  for (const std::string& line : lines) {
    if (line.find("error: ") != std::string::npos)
      return line.starts_with("../") ? line.substr(3) : line;
  }
  return lines.empty() ? "the compiler ended with status " + std::to_string(result.status)
                       : lines.front();
}

} // namespace

struct SummaryCache::Entry {
  Summarised result;
  /// As the compiler named them.
  std::vector<std::string> headers;
  std::uint64_t digest = 0;

  template <typename Archive> void serialize(Archive& archive) { archive(result, headers, digest); }
};

SummaryCache::SummaryCache(const sources::Sources& sources, fs::path knowledge)
    : sources_(sources), knowledge_(std::move(knowledge)), folder_(cacheDirectory() / "summaries") {
  Fingerprint print;
  for (const char* part : {"lockgap-cc", "lockgap-scan.so", "include", "knowledge"})
    print.addContents(resource(part));
  addUsersKnowledge(print, knowledge_);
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

SummaryCache::Entry SummaryCache::compile(const sources::CompileJob& job) {
  const TemporaryDirectory scratch;
  const fs::path output = scratch.path() / "summary";
  const fs::path headers = scratch.path() / "headers";
  Command command{{resource("lockgap-cc")}, job.directory};
  command.arguments.insert(command.arguments.end(), job.flags.begin(), job.flags.end());
  command.arguments.insert(command.arguments.end(), {"-Xclang", "-header-include-file", "-Xclang",
                                                     headers, "-ferror-limit=1", job.source});
  for (const auto& [name, replacement] : sources_.replaced)
    command.arguments.insert(command.arguments.end(),
                             {"-Xclang", "-remap-file", "-Xclang",
                              (sources_.root / name).string() + ";" + replacement.string()});
  command.environment = {{"LOCKGAP_SUMMARY", output},
                         {"LOCKGAP_MODULE", moduleOf(job)},
                         {"LOCKGAP_KNOWLEDGE", knowledge_},
                         {"LOCKGAP_BUILD_ROOT", sources_.root},
                         {"LOCKGAP_KERNEL_ROOT", sources_.kernelRoot},
                         {"LC_ALL", "C"}};
  const ProcessResult result = execute(command);

  Entry entry{{job.name}};
  if (result.status == 0 && fs::exists(output))
    entry.result.summary = readFile(output);
  else
    entry.result.error = replaceAll(firstError(result), sources_.root.native() + "/", "");
  const std::vector<std::string> lines = splitLines(fs::exists(headers) ? readFile(headers) : "");
  for (const std::string& header : std::set(lines.begin(), lines.end())) {
    entry.headers.push_back(portable(header));
    if (header.ends_with(".c"))
      entry.result.includedSources.push_back(
          sources::nameOfSource(job.directory / header, sources_.root));
  }
  entry.digest = digestOf(job, entry.headers);
  const std::scoped_lock lock(mutex_);
  ++compiled_;
  return entry;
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

Summarised SummaryCache::summarise(const sources::CompileJob& job) {
  Fingerprint print;
  print.add(tools_).add(job.name).add(std::to_string(digestOf(job, {job.source})));
  for (const std::string& flag : job.flags)
    print.add(portable(flag));
  fs::path file = folder_ / print.add(job.name).hex();
  std::optional<Entry> entry = recall(file, job);
  // Two revisions that differ only in a header must not take each other's place.
  if (!entry && !sources_.replaced.empty())
    entry = recall(file += "-earlier", job);
  if (!entry) {
    entry = compile(job);
    // Two failures are not cached, as they may pass with no listed file changing: a missing header,
    // and a compiler that was killed.
    const std::string& error = entry->result.error;
    if (error.empty() || error.find(": error: ") != std::string::npos || job.isConfiguredOut)
      replaceFile(file, summary::sealed(summary::bytesOf(*entry)));
  }
  entry->result.isConfiguredOut = job.isConfiguredOut;
  return std::move(entry->result);
}

} // namespace lockgap::scan
