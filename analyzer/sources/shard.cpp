#include "analyzer/sources/shard.h"

#include "analyzer/summary/archive.h"
#include "analyzer/summary/encoding.h"
#include "analyzer/support/error.h"
#include "analyzer/support/files.h"
#include "analyzer/support/fingerprint.h"
#include "analyzer/support/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <set>

namespace lockgap::sources {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "lockgap summaries ";
constexpr std::string_view header = "lockgap summaries 1\n";
constexpr const char* writeItAgain = "Write it again with `lockgap scan --shard K/N`.";

void showProgress(size_t done, size_t total) {
  constexpr size_t width = 30;
  transientProgress(fmt::format("[{:<{}}] {} of {} files", std::string(done * width / total, '#'),
                                width, done, total));
}

Shard readShard(const fs::path& file) {
  const std::string bytes = readFile(file);
  if (!bytes.starts_with(magic))
    throw Error(file.string() + " is not a file of summaries", writeItAgain);
  if (!bytes.starts_with(header))
    throw Error(file.string() + " is from a newer lockgap", "Upgrade lockgap, or write it again.");
  const auto contents = summary::unsealed(std::string_view(bytes).substr(header.size()));
  std::optional<Shard> shard = contents ? summary::recordOf<Shard>(*contents) : std::nullopt;
  if (!shard || shard->choice.number - 1 >= shard->choice.count)
    throw Error(file.string() + " is damaged or cut short", writeItAgain);
  return std::move(*shard);
}

} // namespace

Shard summarise(const Sources& sources, ShardChoice choice, unsigned jobs) {
  Fingerprint scan;
  std::vector<const CompileJob*> chosen;
  for (size_t index = 0; index < sources.jobs.size(); ++index) {
    scan.add(sources.jobs[index].name);
    if (index % choice.count == choice.number - 1)
      chosen.push_back(&sources.jobs[index]);
  }

  Shard shard{choice, scan.hex(), sources.root, std::vector<Summarised>(chosen.size())};
  SummaryCache cache(sources);
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  size_t done = 0;
  const auto work = [&] {
    try {
      for (size_t index = next++; index < chosen.size(); index = next++) {
        shard.files[index] = cache.summarise(*chosen[index]);
        const std::scoped_lock lock(mutex);
        showProgress(++done, chosen.size());
      }
    } catch (...) {
      next = chosen.size();
      throw;
    }
  };
  std::vector<std::future<void>> workers;
  while (workers.size() < std::min<size_t>(jobs, chosen.size()))
    workers.push_back(std::async(std::launch::async, work));
  for (std::future<void>& worker : workers)
    worker.get();
  clearTransientProgress();
  if (sources.jobs.size() > 1)
    progress(fmt::format("{} files: {} compiled, {} from the cache", chosen.size(),
                         cache.compiled(), chosen.size() - cache.compiled()));
  return shard;
}

void writeShard(const fs::path& file, const Shard& shard) {
  replaceFile(file, std::string(header) + summary::sealed(summary::bytesOf(shard)));
}

Shard mergeShards(const std::vector<fs::path>& files) {
  if (files.empty())
    throw Error("--merge needs files of summaries", "Name those that `--shard K/N` wrote.");
  Shard whole;
  std::set<unsigned> numbers;
  for (const fs::path& file : files) {
    Shard part = readShard(file);
    if (numbers.empty())
      whole = {part.choice, part.scanId, part.root};
    if (part.scanId != whole.scanId || part.choice.count != whole.choice.count)
      throw Error(file.string() + " and " + files.front().string() + " are from different scans",
                  "Give every shard the same paths and the same N.");
    if (numbers.insert(part.choice.number).second)
      std::ranges::move(part.files, std::back_inserter(whole.files));
  }
  for (unsigned number = 1; number <= whole.choice.count; ++number) {
    if (!numbers.contains(number))
      throw Error(fmt::format("shard {}/{} is missing", number, whole.choice.count),
                  "Name the files of all shards: rules are mined from all the code at once.");
  }
  std::ranges::sort(whole.files, {}, &Summarised::name);
  return whole;
}

} // namespace lockgap::sources
