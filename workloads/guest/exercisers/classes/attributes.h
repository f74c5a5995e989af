#pragma once

#include <filesystem>

namespace lockgap::guest {

/// Reads a file of sysfs, debugfs, configfs or /proc, or each one below a folder, and writes some
/// of those that are settings. Each is left as it was. Other devices below the folder are left out.
void useAttributes(const std::filesystem::path& root);

} // namespace lockgap::guest
