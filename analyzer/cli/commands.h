#pragma once

#include "analyzer/detect/analyze.h"
#include "analyzer/support/exit_status.h"
#include "workloads/vm/by_hand.h"
#include "workloads/vm/runner.h"

namespace lockgap {

enum class Format : uint8_t { Text, Json };

struct RunRequest {
  RunOptions run;
  bool all = false;
  bool confirm = false;
};

// Each command prints its result on standard output and returns the exit status.
int runCommand(const RunRequest& request, Format format);
int analyzeCommand(const AnalyzeOptions& options, Format format);
int buildCommand(const ByHandOptions& options, Format format);
int fetchCommand(const std::string& kernelName, Format format);
int profilesCommand(Format format);
int doctorCommand(Format format);

} // namespace lockgap
