#pragma once

#include "analyzer/base/support/architecture.h"
#include "analyzer/base/support/process.h"

/// A view is a folder of links into a kernel tree, less what a build has left there. Kbuild can
/// then build in the view, whether the tree is configured or not, and never writes to the tree.
namespace lockgap {

/// The folder in a view that Kbuild builds in.
inline constexpr const char* buildInView = ".lockgap";

/// Adds the links that are missing.
void linkView(const std::filesystem::path& tree, const std::filesystem::path& view,
              const Architecture& architecture);

/// make, with no goal yet. The view's path must be plain.
Command makeInView(const std::filesystem::path& view, const Architecture& architecture);

} // namespace lockgap
