#pragma once

#include "analyzer/engines/fuzz/driver.h"
#include "analyzer/engines/fuzz/search/search.h"
#include "analyzer/engines/trace/detect/run_report.h"

namespace lockgap::fuzz {

struct Options {
  Search::Options search;
  Seconds duration{0};
  /// How long it may take afterwards to cut reproducers down.
  Seconds reducingTime{0};
  bool all = false;
  /// Where the corpus is kept, if anywhere, and what was there.
  std::filesystem::path corpus;
  std::vector<Program> stored;
  /// Where the reproducers go.
  std::filesystem::path folder;
  /// What repeats one, but for its file.
  std::string replayCommand;
};

/// Empty if there is no such file yet.
std::vector<Program> readCorpus(const std::filesystem::path& file);

using Advise = std::function<Report(Recorded)>;

/// Searches, and then gives each finding and crash a reproducer. `suspects` are the findings of
/// `scan`, to aim at.
Report fuzz(const StartGuest& start, const Driver& driver, const std::vector<Finding>& suspects,
            const Advise& advise, const Options& options);

} // namespace lockgap::fuzz
