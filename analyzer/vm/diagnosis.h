#pragma once

#include "analyzer/vm/supervisor.h"

namespace lockgap {

struct Diagnosis {
  /// What went wrong, though the log is still worth analysing.
  std::vector<std::string> problems;
  /// The part of the console that shows it.
  std::string consoleExcerpt;
  std::vector<Crash> crashes;
};

/// Whether the guest died of a breakpoint that is not in its memory. The kernel patches its own
/// code through such breakpoints, and QEMU's parallel emulation now and then keeps a stale
/// translation.
bool ranStaleBreakpoint(const std::string& console);

/// Whether the kernel began to boot and fell silent, before anything of the user's was loaded.
bool frozeWhileBooting(const GuestOutcome& outcome, const std::string& console);

/// Whether the emulator itself crashed that early, as QEMU 7.2 does on rare occasions.
bool qemuCrashedWhileBooting(const GuestOutcome& outcome);

/// Throws Error if the guest never got as far as running the driver.
Diagnosis diagnose(const GuestOutcome& outcome, const Machine& machine);

} // namespace lockgap
