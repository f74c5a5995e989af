#pragma once

#include "analyzer/engines/explore/process/machine.h"
#include "analyzer/engines/explore/search/memory_model.h"
#include "analyzer/engines/explore/symbols.h"

namespace lockgap::explore {

/// What became of an execution in which no thread can go on.
struct Verdict {
  enum class Kind : std::uint8_t {
    Passed,
    /// A thread was stopped in a loop that it would have left. Another execution has it leave.
    Unreal,
    Cut,
    Failed,
    Deadlock,
  };
  Kind kind = Kind::Passed;
  /// The thread that failed, was cut, or is the first to be stuck, and where.
  ThreadId thread = 0;
  Address code = 0;
};

Verdict judge(const Machine& machine);

/// For a failure, a deadlock, or the exit of the verdict's thread.
Failure describe(const Verdict& verdict, const Machine& machine, const MemoryModel& memory,
                 const Symbols& symbols);

} // namespace lockgap::explore
