#pragma once

#include "runtime-kmod/abi.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lockgap {

struct LoggedModule {
  std::string name;
  /// Where the .ko was left when it was built.
  std::string directory;
  std::string buildId;
  std::uint32_t firstSite = 0;
  /// The release of the kernel that it was loaded into.
  std::string kernel;
};

/// Whatever was whole in a log.
struct Log {
  std::uint32_t version = LOCKGAP_LOG_VERSION;
  std::vector<LoggedModule> modules;
  std::vector<lockgap_record> records;
  /// The names of the kernel's functions and globals, by the ids that records use.
  std::map<std::uint32_t, std::string> symbols;
  /// The last that were written.
  std::map<std::string, std::uint64_t> counters;
  /// What was not whole, in words.
  std::vector<std::string> damage;
  std::uint64_t bytes = 0;

  /// 0 if it was not written.
  [[nodiscard]] std::uint64_t counter(const std::string& name) const;
  /// Whether a record that the runtime had to say may be missing.
  [[nodiscard]] bool hasGaps() const;
};

inline constexpr const char* howToGetALog =
    "Give the file that 'lockgap run' kept, or the one that the runtime's log= parameter names "
    "(/var/log/lockgap.log by default).";

/// `name` is for messages. Throws Error if the bytes are no log at all, or one past a limit.
Log parseLog(std::string_view bytes, const std::string& name);

std::uint32_t crc32Of(std::string_view bytes, std::uint32_t start = 0);

} // namespace lockgap
