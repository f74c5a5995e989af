#pragma once

#include "analyzer/finding/finding.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace lockgap {

struct EntryPoint {
  Frame function;
  std::string slot;
};

/// How much of one module ran.
struct Coverage {
  std::string module;
  unsigned functions = 0;
  unsigned functionsRun = 0;
  unsigned accessSites = 0;
  unsigned accessSitesRun = 0;
  unsigned entryPoints = 0;
  std::vector<EntryPoint> neverEntered;
};

/// All that a command has to say.
struct Report {
  /// Only those to show, the most harmful first.
  std::vector<Finding> findings;
  std::map<Hidden, unsigned> hidden;
  std::vector<std::string> incompleteBecause;
  std::vector<Coverage> coverage;
  std::map<std::string, std::uint64_t> stats;
  std::vector<std::filesystem::path> logs;
  std::filesystem::path console;

  void markIncomplete(std::string reason);
  [[nodiscard]] bool isComplete() const { return incompleteBecause.empty(); }
  [[nodiscard]] unsigned hiddenCount() const;
  [[nodiscard]] int exitStatus() const;
};

} // namespace lockgap
