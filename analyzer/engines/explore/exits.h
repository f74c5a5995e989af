#pragma once

#include "analyzer/engines/explore/verdict.h"

#include <functional>
#include <map>

/// What the ways in which a program exits say about it.
namespace lockgap::explore {

/// Fails if the program, which is `name`, has ended without a thread and without success. No
/// interleaving is to blame for that.
void checkStarted(const Machine& machine, const std::string& name);

/// A failure, and the text of the schedule that repeats it.
struct ScheduledFailure {
  Failure failure;
  std::string schedule;
};

/// The statuses of the executions that ran to their end. One other than 0 is a failure only if
/// other executions end in another way.
class ExitStatuses {
public:
  /// Counts the execution that has just ended. `describe` is asked for the first with each status.
  void add(const Machine& machine, const std::function<ScheduledFailure(ThreadId)>& describe);
  /// Whether that execution is one more that exits with 0.
  [[nodiscard]] bool isRoutine(const Machine& machine) const;
  /// For a search that starts again.
  void resetCounts();

  [[nodiscard]] bool vary() const { return byStatus_.size() > 1; }
  /// Fails if every execution exited with one and the same status other than 0.
  void checkNotAllFail(const std::string& name, bool searchWasComplete) const;
  /// One for each status other than 0.
  [[nodiscard]] std::vector<ScheduledFailure> failures() const;

private:
  struct Exits {
    std::uint64_t executions = 0;
    ScheduledFailure first;
  };

  std::map<unsigned, Exits> byStatus_;
};

} // namespace lockgap::explore
