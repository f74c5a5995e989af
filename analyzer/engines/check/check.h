#pragma once

#include "analyzer/engines/scan/scan.h"
#include "analyzer/engines/trace/boot.h"

namespace lockgap {

/// Scans the driver's source, taking these rules as given.
using ScanSource = std::function<Report(const scan::Seeds&)>;

/// Runs a driver, scans it with the rules that its races suggest, and runs it again to witness what
/// either found. `all` is whether to show the findings that are hidden by default.
Report check(const BootGuest& boot, const ScanSource& scan, bool all);

} // namespace lockgap
