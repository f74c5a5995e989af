#pragma once

#include "analyzer/sources/compile_job.h"

namespace lockgap::sources {

/// Arguments for make with which Kbuild compiles nothing, and writes each file's flags into
/// `folder` instead. Headers that a Makefile generates are still made.
std::vector<std::string> listingArguments(const std::filesystem::path& folder);

/// What it wrote there, having run in `directory`.
std::vector<CompileJob> readListing(const std::filesystem::path& folder,
                                    const std::filesystem::path& directory);

} // namespace lockgap::sources
