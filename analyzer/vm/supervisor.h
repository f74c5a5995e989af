#pragma once

#include "analyzer/vm/guest_state.h"
#include "analyzer/vm/qemu.h"

namespace lockgap {

struct GuestOutcome {
  GuestState state;
  /// We stopped it, because it had gone silent.
  bool hung = false;
  ProcessResult qemu;
};

/// Runs QEMU until the guest is done, dead or silent, and shows its progress. `duration` is how
/// long the workload is expected to take.
GuestOutcome superviseGuest(const Machine& machine, int duration);

} // namespace lockgap
