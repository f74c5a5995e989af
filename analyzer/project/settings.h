#pragma once

#include "analyzer/project/suppression.h"

#include <filesystem>

namespace lockgap {

inline constexpr const char* settingsName = "lockgap.toml";

/// What a lockgap.toml says.
struct Settings {
  struct Default {
    /// As on the command line, such as `--kernel` and `6.12`. Paths have been made absolute.
    std::string option;
    std::vector<std::string> values;
    /// The file and line that it stands on.
    std::string origin;
  };

  std::vector<Default> defaults;
  std::vector<Suppression> suppressions;
};

Settings readSettings(const std::filesystem::path& file);

} // namespace lockgap
