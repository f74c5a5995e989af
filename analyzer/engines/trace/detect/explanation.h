#pragma once

#include "analyzer/engines/trace/detect/field_index.h"
#include "analyzer/engines/trace/detect/race.h"

namespace lockgap {

/// Of the locks that the other side holds, the one that the offender should most likely take.
std::string missingLock(const Race& race, const FieldIndex& use);

/// A sentence for the races in which the code looks right at first sight, else nothing.
std::string explain(const Race& race);

} // namespace lockgap
