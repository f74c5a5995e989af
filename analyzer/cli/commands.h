#pragma once

#include "analyzer/detect/analyze.h"
#include "analyzer/explore/explore.h"
#include "analyzer/project/review.h"
#include "analyzer/scan/scan.h"
#include "analyzer/sources/shard.h"
#include "analyzer/support/exit_status.h"
#include "workloads/vm/by_hand.h"
#include "workloads/vm/runner.h"

namespace lockgap {

enum class Format : uint8_t { Text, Json, Sarif, Html, Mail };

/// What to do with a report of races.
struct Output {
  Format format = Format::Text;
  Review review;
};

struct RunRequest {
  RunOptions run;
  bool all = false;
  bool confirm = false;
};

struct ScanRequest {
  std::vector<std::filesystem::path> paths;
  std::filesystem::path tree;
  std::filesystem::path database;
  std::string kernel = RunOptions().kernel;
  /// What `make C=1` passed, if it was the caller.
  std::vector<std::string> checkerArguments;
  /// The paths are files of summaries.
  bool merges = false;
  std::optional<sources::ShardChoice> shard;
  std::filesystem::path output;
  /// 0 for one on each core.
  unsigned jobs = 0;
  double threshold = 0.6;
  bool all = false;
  bool asAnnotations = false;
  decltype(scan::Options::seeds) seeds;
};

// Each command prints its result on standard output and returns the exit status.
int runCommand(const RunRequest& request, const Output& output);
int checkCommand(const RunRequest& request, double threshold, const Output& output);
int reportCommand(const std::vector<std::filesystem::path>& files, const Output& output);
int analyzeCommand(const AnalyzeOptions& options, const Output& output);
int scanCommand(const ScanRequest& request, const Output& output);
int rulesCommand(const ScanRequest& request, Format format);
int buildCommand(const ByHandOptions& options, Format format);
int fetchCommand(const std::string& kernelName, Format format);
int profilesCommand(Format format);
int doctorCommand(Format format);

Report scanReport(const ScanRequest& request);

int printReport(Report report, const Output& output);
/// For a command whose result is a file.
int printWritten(const std::string& what, const std::filesystem::path& file, Format format);

} // namespace lockgap
