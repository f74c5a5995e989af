#pragma once

#include "analyzer/base/support/exit_status.h"
#include "analyzer/engines/explore/explore.h"
#include "analyzer/engines/scan/input/request.h"
#include "analyzer/engines/trace/analyze.h"
#include "analyzer/kernel/kbuild/by_hand.h"
#include "analyzer/project/review.h"
#include "analyzer/project/selection.h"
#include "analyzer/vm/runner.h"

namespace lockgap {

enum class Format : uint8_t { Text, Json, Sarif, Html, Mail };

/// What to do with a report of races.
struct Output {
  Format format = Format::Text;
  Review review;
  /// For text.
  bool isUnfolded = false;
  /// For mail: the folder that gets one message for each cause.
  std::filesystem::path mailFolder;
  /// The words that would repeat the report.
  std::string command;
};

struct ReportRequest {
  std::vector<std::filesystem::path> files;
  Selection selection;
};

struct RunRequest {
  RunOptions run;
  bool all = false;
  /// Whether to boot a second time.
  bool confirm = false;
  /// A reproducer, to run in place of the workload.
  std::filesystem::path replay;
};

struct FuzzRequest {
  std::uint64_t seed = 1;
  bool isBlind = false;
  /// By default a file in the cache.
  std::filesystem::path corpus;
  std::optional<int> reducingSeconds;
  /// The words of `lockgap run` that would give the same driver and guest.
  std::string runCommand;
};

struct ScanRequest : scan::Request {
  /// For `scan`: the part to compile, and where its summaries go.
  std::optional<scan::ShardChoice> shard;
  std::filesystem::path output;
  /// For `rules`.
  bool asAnnotations = false;
};

struct KnowledgeRequest {
  KernelChoice kernel;
  /// The user's rules, if any.
  std::filesystem::path folder;
};

// Each command prints its result on standard output and returns the exit status.
int runCommand(RunRequest request, const Output& output);
int checkCommand(const RunRequest& request, const ScanRequest& scan, const Output& output);
int fuzzCommand(RunRequest request, const FuzzRequest& fuzzing, const Output& output);
int reportCommand(const ReportRequest& request, Output output);
int analyzeCommand(const AnalyzeOptions& options, const Output& output);
int scanCommand(const ScanRequest& request, const Output& output);
int rulesCommand(const ScanRequest& request, Format format);
int buildCommand(const ByHandOptions& options, Format format);
int fetchCommand(const KernelChoice& choice, Format format);
int knowledgeCommand(const KnowledgeRequest& request, Format format);
int profilesCommand(Format format);
int doctorCommand(Format format);

int printReport(Report report, const Output& output);
/// For a command whose result is a file.
int printWritten(const std::string& what, const std::filesystem::path& file, Format format);

} // namespace lockgap
