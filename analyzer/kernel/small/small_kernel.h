#pragma once

#include "analyzer/kernel/choice.h"

namespace lockgap {

/// Builds a kernel from `tree` in the cache, with only what the guest, the runtime and the driver
/// need, and the options in the `fragments`. Later calls rebuild what has changed in the tree.
Kernel smallKernel(const std::filesystem::path& tree, const Architecture& architecture,
                   const DriverNeeds& needs, const std::vector<std::filesystem::path>& fragments);

} // namespace lockgap
