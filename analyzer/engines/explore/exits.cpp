#include "analyzer/engines/explore/exits.h"

#include "analyzer/base/support/error.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap::explore {
namespace {

constexpr const char* runItAlone =
    "See what it printed above, and check its arguments by running it without lockgap.";

} // namespace

void checkStarted(const Machine& machine, const std::string& name) {
  const Thread& main = machine.threads().front();
  const bool exited = main.state == Thread::State::Exiting;
  if (machine.hasMadeThread() || !(exited || main.hasFailed()))
    return;
  const std::string end = exited ? fmt::format("exits with status {}", main.exitStatus)
                                 : fmt::format("fails ({})", machine.reasonOf(main));
  if (!machine.startup().wasLoaded())
    throw Error(name + " cannot be loaded: it " + end + " in the dynamic loader",
                "See what it printed above. `ldd PROGRAM` names a library that is missing.");
  if (!machine.startup().reachedMain())
    throw Error(name + " " + end + " before main()", runItAlone);
  if (exited && main.exitStatus != 0)
    throw Error(name + " " + end + " before it makes a thread", runItAlone);
}

void ExitStatuses::add(const Machine& machine,
                       const std::function<ScheduledFailure(ThreadId)>& describe) {
  // If several threads call exit(), any of them could be the first.
  std::map<unsigned, ThreadId> possible;
  for (ThreadId id = 0; id < machine.threadCount(); ++id) {
    if (machine.threads()[id].state == Thread::State::Exiting)
      possible.emplace(machine.threads()[id].exitStatus, id);
  }
  for (const auto& [status, thread] : possible) {
    const auto [entry, added] = byStatus_.try_emplace(status);
    ++entry->second.executions;
    if (added && status != 0)
      entry->second.first = describe(thread);
  }
}

bool ExitStatuses::isRoutine(const Machine& machine) const {
  return std::ranges::all_of(machine.threads(), [&](const Thread& thread) {
    return thread.state != Thread::State::Exiting ||
           (thread.exitStatus == 0 && byStatus_.contains(0));
  });
}

void ExitStatuses::resetCounts() {
  for (auto& [status, exits] : byStatus_)
    exits.executions = 0;
}

void ExitStatuses::checkNotAllFail(const std::string& name, bool searchWasComplete) const {
  if (byStatus_.size() == 1 && !byStatus_.contains(0))
    throw Error(fmt::format("{} exits with status {} in every execution{}", name,
                            byStatus_.begin()->first,
                            searchWasComplete ? "" : " that was explored"),
                runItAlone);
}

std::vector<ScheduledFailure> ExitStatuses::failures() const {
  std::vector<ScheduledFailure> failures;
  for (const auto& [status, exits] : byStatus_) {
    if (status == 0)
      continue;
    Failure& failure = failures.emplace_back(exits.first).failure;
    failure.executions = std::max<std::uint64_t>(exits.executions, 1);
    const unsigned lowest = byStatus_.begin()->first;
    if (vary())
      failure.message += fmt::format(", and in other interleavings with {}",
                                     status == lowest ? byStatus_.rbegin()->first : lowest);
  }
  return failures;
}

} // namespace lockgap::explore
