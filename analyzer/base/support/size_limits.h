#pragma once

#include <cstdint>

namespace lockgap {

/// The most that one kind of input may hold. docs/formats.md states each.
struct SizeLimit {
  /// Such as "a baseline".
  const char* kind;
  std::uintmax_t megabytes;
  const char* nextStep;

  [[nodiscard]] constexpr std::uintmax_t bytes() const { return megabytes << 20U; }
};

namespace limits {

inline constexpr const char* checkThePath = "Check that this is the file that you meant.";

inline constexpr SizeLimit anyFile{"a file", 1024, checkThePath};
inline constexpr SizeLimit baseline{"a baseline", 64, checkThePath};
inline constexpr SizeLimit settings{"a settings file", 16, checkThePath};
inline constexpr SizeLimit profile{"a profile", 16, checkThePath};
inline constexpr SizeLimit knowledge{"a knowledge file", 1, checkThePath};
inline constexpr SizeLimit schedule{"a schedule", 64, checkThePath};
inline constexpr SizeLimit actions{"a reproducer or a corpus", 64, checkThePath};
inline constexpr SizeLimit source{"a source or build file", 64, checkThePath};
inline constexpr SizeLimit workload{"a workload", 64,
                                    "List large data in a profile's `files`, and read it there."};
inline constexpr SizeLimit log{"a log", 256,
                               "If it is a copy of a whole disk, cut it with 'head -c 256M'."};
inline constexpr SizeLimit report{"a report", 256,
                                  "Scan fewer folders at once, or leave out --all."};
inline constexpr SizeLimit database{"a compilation database", 512,
                                    "Make one for only the folders that you want to scan."};
inline constexpr SizeLimit shard{"a shard", 2048, "Split the scan into more shards."};
inline constexpr SizeLimit moduleFolder{"a module's folder", 2048,
                                        "Move what the build does not need out of it."};
inline constexpr SizeLimit guestFiles{"the guest's files", 1024,
                                      "List fewer `files` and `programs` in the profile."};

} // namespace limits
} // namespace lockgap
