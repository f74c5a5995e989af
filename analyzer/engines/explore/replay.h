#pragma once

#include "analyzer/engines/explore/process/machine.h"
#include "analyzer/engines/explore/schedule.h"

namespace lockgap::explore {

/// Of the execution that has just ended.
Schedule scheduleOf(const Machine& machine, const MemoryModel& memory);

/// Leaves the machine at the schedule's end. Fails if the program goes another way. `name` is for
/// that error.
void replay(const Schedule& schedule, const std::string& name, Machine& machine,
            MemoryModel& memory);

} // namespace lockgap::explore
