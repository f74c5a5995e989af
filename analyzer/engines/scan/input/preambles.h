#pragma once

#include "analyzer/kernel/sources/compile_job.h"

namespace lockgap::scan {

/// Headers of the kernel that several files include before they define any macro. Parsing those is
/// most of what a summary costs, so they are precompiled once.
struct Preamble {
  /// The flags that the files have in common.
  std::vector<std::string> flags;
  /// As between the angle brackets.
  /// In the order of its first user, as some rely on those before them.
  std::vector<std::string> headers;
  /// Positions in the list of jobs.
  std::vector<size_t> users;

  [[nodiscard]] std::string source() const;
};

/// A job has one at most.
std::vector<Preamble> findPreambles(const std::vector<const sources::CompileJob*>& jobs);

} // namespace lockgap::scan
