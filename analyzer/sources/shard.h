#pragma once

#include "analyzer/sources/summary_cache.h"

namespace lockgap::sources {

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

  template <typename Archive> void serialize(Archive& archive) {
    archive(choice.number, choice.count, scanId, root, files);
  }
};

/// Compiles its files, `jobs` at a time.
Shard summarise(const Sources& sources, ShardChoice choice, unsigned jobs);

void writeShard(const std::filesystem::path& file, const Shard& shard);

/// Joins the parts of one scan, which must all be there.
Shard mergeShards(const std::vector<std::filesystem::path>& files);

} // namespace lockgap::sources
