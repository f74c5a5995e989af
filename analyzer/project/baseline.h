#pragma once

#include "analyzer/finding/report.h"

#include <set>

namespace lockgap {

/// The races that a project knows of already. It has no lines, so it outlasts edits.
class Baseline {
public:
  static Baseline read(const std::filesystem::path& file);
  void write(const std::filesystem::path& file) const;

  void add(const Finding& finding);
  /// A known offender stays known beside any other function: which ones it meets varies from run to
  /// run, and from engine to engine.
  [[nodiscard]] bool knows(const Finding& finding) const;

private:
  /// A field, and a function that lacks its lock.
  std::set<std::pair<std::string, std::string>> offenders_;
};

} // namespace lockgap
