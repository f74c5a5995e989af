#pragma once

#include "analyzer/kernel/sources/compile_job.h"

namespace lockgap::sources {

/// Arguments for make with which Kbuild compiles nothing, and writes each file's flags into
/// `folder` instead. Headers that a Makefile generates are still made.
std::vector<std::string> listingArguments(const std::filesystem::path& folder);

/// Fails if make, which printed `output`, could not read a Makefile or had no rule for an object.
/// It then lists only some of the files. `sources` is for the message.
void checkListing(const std::string& output, const std::filesystem::path& sources);

/// What it wrote there.
std::vector<CompileJob> readListing(const std::filesystem::path& folder);

} // namespace lockgap::sources
