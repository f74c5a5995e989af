#pragma once

#include "analyzer/cli/commands.h"

#include <CLI/CLI.hpp>

namespace lockgap {

// Each binds the options of one command to its request.
void declareMinCoverage(CLI::App& command, Review& review);
void declareRun(CLI::App& command, RunRequest& request);
void declareFuzz(CLI::App& command, RunRequest& request, FuzzRequest& fuzzing);
void declareCheck(CLI::App& command, RunRequest& request, ScanRequest& scan);
void declareScan(CLI::App& command, ScanRequest& scan);
void declareRules(CLI::App& command, ScanRequest& scan);
void declareExplore(CLI::App& command, explore::Options& options);
void declareBuild(CLI::App& command, ByHandOptions& options);
void declareAnalyze(CLI::App& command, AnalyzeOptions& options);
void declareReport(CLI::App& command, ReportRequest& request);
void declareKnowledge(CLI::App& command, KnowledgeRequest& request);
void declareFetch(CLI::App& command, KernelChoice& kernel);

} // namespace lockgap
