#pragma once

#include "analyzer/base/finding/lock_table.h"
#include "analyzer/engines/scan/contexts.h"

namespace lockgap::scan {

/// Which locks to note in a table.
enum class Whose : std::uint8_t {
  /// Those that the code takes itself, and that a run calls by the same name.
  Drivers,
  Anyones,
};

/// Of the functions with these names, or of all.
LockTable tabulate(const Contexts& contexts, Whose whose,
                   const std::set<std::string>& functions = {});

} // namespace lockgap::scan
