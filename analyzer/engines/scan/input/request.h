#pragma once

#include "analyzer/engines/scan/input/shard.h"
#include "analyzer/engines/scan/revision.h"
#include "analyzer/kernel/choice.h"
#include "analyzer/kernel/targets/target.h"

/// From what the user asks to have scanned to a report: all of `scan` that touches files.
namespace lockgap::scan {

struct Request {
  std::vector<std::filesystem::path> paths;
  std::filesystem::path database;
  /// Its `source` is the tree to scan, if any.
  KernelChoice kernel;
  /// The user's folder of rules, if any.
  std::filesystem::path knowledge;
  /// What `make C=1` passed, if it was the caller.
  std::vector<std::string> checkerArguments;
  /// The git revision to compare with, if any.
  std::string since;
  /// The paths are files of summaries.
  bool merges = false;
  /// 0 for one on each core.
  unsigned jobs = 0;
  Options options;
};

/// The sources that `run` builds for this target.
Request requestFor(const Target& target, const Kernel& kernel);

Report reportViolations(const Request& request);

struct Revised : Difference {
  /// In the working tree. The frames have no function.
  std::vector<Frame> changedLines;
};
/// For a request with `since`.
Revised reportChange(const Request& request);
/// Fails now if reportChange() would not find the revision.
void checkRevision(const Request& request);

Report reportRules(Request request);

/// Only compiles that part of the files, and stores their summaries.
void writeShard(const Request& request, ShardChoice part, const std::filesystem::path& file);

} // namespace lockgap::scan
