#pragma once

#include "analyzer/engines/trace/log/log.h"
#include "analyzer/engines/trace/log/site_table.h"

namespace lockgap {

/// Finds the .ko that a log names: among `given` files and folders, then beside the log, then where
/// it was built. Throws Error if there is none, or if the first found is another build.
SiteTable findSiteTable(const LoggedModule& module, const std::filesystem::path& log,
                        const std::vector<std::filesystem::path>& given);

} // namespace lockgap
