#include "analyzer/engines/scan/input/shard.h"

#include "analyzer/base/summary/archive.h"
#include "analyzer/base/summary/encoding.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/progress.h"

#include <cereal/types/map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lockgap::scan {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "lockgap summaries ";
constexpr unsigned newestVersion = 4;
constexpr const char* writeItAgain = "Write it again with `lockgap scan --shard K/N`.";

/// Among the inputs, in place of a digest: the two numbers, in the two halves.
constexpr const char* seriesInput = "the kernel's series";
constexpr unsigned halfOfDigest = 32;

struct Version2 {
  Shard shard;

  template <typename Archive> void serialize(Archive& archive) { archive(shard, shard.inputs); }
};

/// Version 4 differs only within the summaries.
struct Version3 {
  Shard shard;

  template <typename Archive> void serialize(Archive& archive) {
    archive(shard, shard.inputs, shard.target, shard.release);
  }
};

template <typename Version> std::optional<Shard> shardOf(std::string_view contents) {
  std::optional<Version> record = summary::recordOf<Version>(contents);
  return record ? std::optional(std::move(record->shard)) : std::nullopt;
}

std::string headerOf(unsigned version) {
  return fmt::format("{}{}\n", magic, version);
}

Shard readShard(const fs::path& file) {
  const std::string bytes = readFile(file, limits::shard);
  if (!bytes.starts_with(magic))
    throw Error(file.string() + " is not a file of summaries", writeItAgain);
  unsigned version = 1;
  while (version <= newestVersion && !bytes.starts_with(headerOf(version)))
    ++version;
  if (version > newestVersion)
    throw Error(file.string() + " is from a newer lockgap", "Upgrade lockgap, or write it again.");
  const auto contents = summary::unsealed(std::string_view(bytes).substr(headerOf(version).size()));
  std::optional<Shard> shard;
  if (contents && version == 1)
    shard = summary::recordOf<Shard>(*contents);
  else if (contents)
    shard = version == 2 ? shardOf<Version2>(*contents) : shardOf<Version3>(*contents);
  if (!shard || shard->choice.number - 1 >= shard->choice.count)
    throw Error(file.string() + " is damaged or cut short", writeItAgain);
  return std::move(*shard);
}

Error differentSources(const fs::path& first, const fs::path& second, const std::string& how) {
  return {first.string() + " and " + second.string() + " are from different sources: " + how,
          "Write all shards again, from one revision and for one kernel."};
}

/// Each input's digest, and the first shard that had it.
using SeenInputs = std::map<std::string, std::pair<std::uint64_t, const fs::path*>>;

void checkInputs(const Shard& part, const fs::path& file, SeenInputs& seen) {
  for (const auto& [name, digest] : part.inputs) {
    const auto& [known, holder] = seen.try_emplace(name, digest, &file).first->second;
    if (known != digest)
      throw differentSources(*holder, file, name + " differs");
  }
}

} // namespace

KernelSeries Shard::series() const {
  const auto found = inputs.find(seriesInput);
  if (found == inputs.end())
    return {};
  return {static_cast<unsigned>(found->second >> halfOfDigest),
          static_cast<unsigned>(found->second)};
}

Shard summarise(const sources::Sources& sources, const fs::path& knowledge,
                std::optional<ShardChoice> part, unsigned jobs) {
  const ShardChoice choice = part.value_or(ShardChoice());
  Fingerprint scan;
  std::vector<const sources::CompileJob*> chosen;
  for (size_t index = 0; index < sources.jobs.size(); ++index) {
    scan.add(sources.jobs[index].name);
    if (index % choice.count == choice.number - 1)
      chosen.push_back(&sources.jobs[index]);
  }

  SummaryCache cache(sources, knowledge);
  Shard shard{choice, scan.hex(), sources.root, cache.summarise(chosen, jobs)};
  cache.prune();
  if (part)
    shard.inputs = cache.digestInputs();
  shard.release = sources.jobs.empty() ? "" : sources::releaseOf(sources.jobs.front());
  const KernelSeries series = seriesOf(shard.release);
  shard.inputs[seriesInput] = std::uint64_t{series.version} << halfOfDigest | series.patchLevel;
  clearTransientProgress();
  if (sources.jobs.size() > 1)
    progress(fmt::format("{} files: {} compiled, {} from the cache", chosen.size(),
                         cache.compiled(), chosen.size() - cache.compiled()));
  return shard;
}

void checkShardOutput(const fs::path& file) {
  checkReplaceable(file, magic, "a file of summaries");
}

void writeShard(const fs::path& file, Shard shard) {
  replaceFile(file, headerOf(newestVersion) +
                        summary::sealed(summary::bytesOf(Version3{std::move(shard)})));
}

Shard mergeShards(const std::vector<fs::path>& files, std::vector<std::string>& notes) {
  if (files.empty())
    throw Error("--merge needs files of summaries", "Name those that `--shard K/N` wrote.");
  Shard whole;
  std::map<unsigned, std::pair<std::vector<Summarised>, const fs::path*>> parts;
  SeenInputs inputs;
  bool allHaveInputs = true;
  for (const fs::path& file : files) {
    Shard part = readShard(file);
    if (parts.empty())
      whole = {part.choice, part.scanId, part.root, {}, {}, part.target, part.release};
    if (const auto series = part.inputs.find(seriesInput); series != part.inputs.end())
      whole.inputs.insert(*series);
    if (part.scanId != whole.scanId || part.choice.count != whole.choice.count)
      throw Error(file.string() + " and " + files.front().string() + " are from different scans",
                  "Give every shard the same paths and the same N.");
    checkInputs(part, file, inputs);
    allHaveInputs = allHaveInputs && !part.inputs.empty();
    const auto known = parts.find(part.choice.number);
    if (known == parts.end())
      parts[part.choice.number] = {std::move(part.files), &file};
    else if (known->second.first != part.files)
      throw differentSources(*known->second.second, file,
                             fmt::format("both are shard {}/{}, and they differ",
                                         part.choice.number, part.choice.count));
  }
  for (unsigned number = 1; number <= whole.choice.count; ++number) {
    if (!parts.contains(number))
      throw Error(fmt::format("shard {}/{} is missing", number, whole.choice.count),
                  "Name the files of all shards: rules are mined from all the code at once.");
    std::ranges::move(parts[number].first, std::back_inserter(whole.files));
  }
  if (!allHaveInputs && parts.size() > 1)
    notes.emplace_back("shards of version 1 do not record their sources, so these may be from "
                       "different revisions");
  std::ranges::sort(whole.files, {}, &Summarised::name);
  return whole;
}

} // namespace lockgap::scan
