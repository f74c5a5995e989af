#pragma once

#include "analyzer/base/finding/report.h"
#include "analyzer/engines/trace/detect/trace.h"

namespace lockgap {

std::vector<Coverage> coverageOf(const Trace& trace);

/// Of the driver's own source, the inlined ones too.
std::set<std::string> functionsThatRan(const Trace& trace);

/// Whether it touched shared memory, and anything ran besides a module's init and exit.
bool driverDidSomething(const Trace& trace);

/// Each line that touches shared memory, itself or in a function that was inlined there, and
/// whether it ran. The frames have no function.
std::map<Frame, bool> linesOf(const Trace& trace);

} // namespace lockgap
