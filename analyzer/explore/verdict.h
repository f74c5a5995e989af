#pragma once

#include "analyzer/explore/process/machine.h"
#include "analyzer/explore/search/memory_model.h"
#include "analyzer/explore/symbols.h"

#include <map>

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

/// The statuses that a passed execution may end with, each with a thread that exits so. If several
/// threads call exit(), any of them could be the first.
std::map<unsigned, ThreadId> exitStatusesOf(const Machine& machine);

/// For a failure, a deadlock, or the exit of the verdict's thread.
Failure describe(const Verdict& verdict, const Machine& machine, const MemoryModel& memory,
                 const Symbols& symbols);

} // namespace lockgap::explore
