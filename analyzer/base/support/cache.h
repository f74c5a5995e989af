#pragma once

#include "analyzer/base/support/descriptor.h"

#include <filesystem>
#include <functional>

namespace lockgap {

/// $XDG_CACHE_HOME/lockgap, created if need be.
std::filesystem::path cacheDirectory();

/// Locks `path` until the result is destroyed, waiting for any other command that holds it.
[[nodiscard]] Descriptor lockFile(const std::filesystem::path& path);

/// Returns the cache's folder `name`, calling `fill` to make it if it is not there. `fill` writes
/// to another folder, which is renamed afterwards: an entry is whole or absent, and is made once
/// even when two commands ask at the same time.
std::filesystem::path cacheEntry(const std::filesystem::path& name,
                                 const std::function<void(const std::filesystem::path&)>& fill);

/// Protects a folder from pruneOldest until the result is destroyed.
[[nodiscard]] Descriptor holdDirectory(const std::filesystem::path& directory);

/// Removes the files of `folder` that were used longest ago, until the rest fit in `bytes`.
void pruneToSize(const std::filesystem::path& folder, std::uintmax_t bytes);

/// Removes all but the `keep` most recently used folders of `parent`.
void pruneOldest(const std::filesystem::path& parent, size_t keep);

} // namespace lockgap
