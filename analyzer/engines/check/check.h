#pragma once

#include "analyzer/engines/scan/input/request.h"
#include "analyzer/engines/trace/boot.h"

namespace lockgap {

/// Scans the driver's source, taking these rules as given. If it compares with a revision, the
/// report has only what has got worse.
using ScanSource = std::function<scan::Revised(const scan::Seeds&)>;

/// Runs a driver, scans it with the rules that its races suggest, and runs it again to witness what
/// either found. `all` is whether to show the findings that are hidden by default.
/// `before` is how the source locked when a baseline was written.
Report check(const BootGuest& boot, const ScanSource& scan, bool all, const LockTable& before = {});

} // namespace lockgap
