#pragma once

#include "analyzer/kernel/kernel.h"

/// A user's kernel tree, which is only read.
namespace lockgap {

/// Its real path. Fails unless it is the source of a kernel that lockgap knows.
std::filesystem::path checkedSourceTree(const std::filesystem::path& tree);

/// Such as 6.1.195, from the first lines of the top Makefile.
std::string releaseOfTree(const std::filesystem::path& tree);

/// Empty unless it is configured in place. The path may be empty too.
std::map<std::string, std::string> configOfTree(const std::filesystem::path& tree);

/// The one that it is configured for, or else this machine's.
const Architecture& architectureOfTree(const std::filesystem::path& tree);

/// The C files and headers that differ from the last commit. None if it is no git checkout.
std::vector<std::filesystem::path> editedSources(const std::filesystem::path& tree);

} // namespace lockgap
