#pragma once

#include <filesystem>

namespace lockgap {

/// lib/lockgap beside the program's bin folder: the pass, the runtime's sources, the profiles.
std::filesystem::path resourceDirectory();

/// A file or folder in the resource directory. Fails if the installation lacks it.
std::filesystem::path resource(const std::filesystem::path& name);

} // namespace lockgap
