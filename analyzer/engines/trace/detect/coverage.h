#pragma once

#include "analyzer/base/finding/report.h"
#include "analyzer/engines/trace/detect/trace.h"

namespace lockgap {

/// The positions in its site table of the sites that have run, by each module's build id.
using SitesRun = std::map<std::string, std::set<size_t>>;

/// Of this trace and the earlier ones together. It adds to `earlier`.
std::vector<Coverage> coverageOf(const Trace& trace, SitesRun& earlier);

/// Of the driver's own source, the inlined ones too.
std::set<std::string> functionsThatRan(const Trace& trace);

/// Whether it touched shared memory, and anything ran besides a module's init and exit.
bool driverDidSomething(const Trace& trace);

/// Each line that touches shared memory, itself or in a function that was inlined there, and
/// whether it ran. The frames have no function.
std::map<Frame, bool> linesOf(const Trace& trace);

} // namespace lockgap
