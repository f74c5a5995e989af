#pragma once

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/size_limits.h"

#include <cstddef>
#include <string>

namespace lockgap {

// What `analyze` takes. Within these, its time and memory grow linearly with the log.
// docs/formats.md states them.

inline constexpr size_t maxLogBytes = limits::log.bytes();
inline constexpr size_t maxModules = 64;
inline constexpr size_t maxCounters = 256;
/// Each pair in the log implies those of the callers, which count too.
inline constexpr size_t maxPathPairs = 5'000'000;
inline constexpr size_t maxFindings = 50'000;

/// `things` is a plural.
inline Error pastLimit(const std::string& log, size_t limit, const std::string& things) {
  return {log + " has more than " + std::to_string(limit) + " " + things +
              ", which is the limit for a log",
          "Record again with fewer modules instrumented, or with a smaller memory_mb."};
}

} // namespace lockgap
