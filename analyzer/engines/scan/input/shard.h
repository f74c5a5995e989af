#pragma once

#include "analyzer/engines/scan/input/summary_cache.h"

#include <optional>

namespace lockgap::scan {

/// Part `number`, from 1, of `count`.
struct ShardChoice {
  unsigned number = 1;
  unsigned count = 1;
};

/// The summaries of some or all of a scan's files.
struct Shard {
  ShardChoice choice;
  /// The same for all parts of one scan.
  std::string scanId;
  /// Where the sources were, for quoting them.
  std::string root;
  std::vector<Summarised> files;
  /// What it was made from, to tell parts of different sources apart. Version 1 has none.
  Digests inputs;
  /// What was scanned, and for which release of the kernel. Both are empty before version 3.
  std::string target;
  std::string release;

  /// Of the kernel. The oldest for version 1.
  [[nodiscard]] KernelSeries series() const;

  /// What version 1 has.
  template <typename Archive> void serialize(Archive& archive) {
    archive(choice.number, choice.count, scanId, root, files);
  }
};

/// Compiles its files, `jobs` at a time. Without a choice that is all, and nothing is to be merged.
/// `knowledge` is the user's folder of rules, if any.
Shard summarise(const sources::Sources& sources, const std::filesystem::path& knowledge,
                std::optional<ShardChoice> part, unsigned jobs);

/// Fails if writeShard() would overwrite anything but a shard.
void checkShardOutput(const std::filesystem::path& file);

void writeShard(const std::filesystem::path& file, Shard shard);

/// Joins the parts of one scan, which must all be there, and all be from the same sources.
/// `notes` gets what could not be checked.
Shard mergeShards(const std::vector<std::filesystem::path>& files, std::vector<std::string>& notes);

} // namespace lockgap::scan
