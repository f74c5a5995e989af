#pragma once

#include "analyzer/engines/scan/flow/behaviours.h"

namespace lockgap::scan {

/// Follows the locks and the life cycle along a function's paths. Its callees' behaviours must be
/// known, unless they lead back to it.
Behaviour followFlow(Behaviours& behaviours, const Function& function);

} // namespace lockgap::scan
