#pragma once

#include "agent/files.h"
#include "agent/scripts.h"
#include "agent/settings.h"
#include "agent/steps.h"
#include "common/crew.h"

#include <semaphore>

namespace lockgap::guest {

/// Runs programs. The thread that makes it is task 0, and the others live as long as the process.
class Tasks {
public:
  Tasks(protocol::Channel& channel, const Devices& devices);

  [[nodiscard]] const Steps& steps() const { return steps_; }

  /// The request's actions. Its files are closed when this returns.
  void run();
  /// Takes back what it stored.
  void restore();
  /// Tries to bring back the devices that are gone.
  void mend();

  /// From another thread, every few milliseconds: interrupts the calls that wait for too long.
  /// Returns the id of a thread that has not come back even so, or 0.
  pid_t hurry();

private:
  struct Task {
    std::atomic<pid_t> id = 0;
    /// When its call began, and when that is next to be interrupted. The epoch if it makes none.
    std::atomic<Clock::time_point> began;
    std::atomic<Clock::time_point> due;
    std::atomic<Clock::duration> patience;
    std::atomic<Clock::duration> limit;
    std::binary_semaphore start{0};
    Buffer buffer;
  };

  void watched(Task& task, protocol::Verb verb, const std::function<void()>& call);
  void runShare(std::size_t number);
  bool perform(const protocol::Action& action, Buffer& buffer, protocol::Result& result);

  protocol::Channel& channel_;
  const Devices& devices_;
  Steps steps_;
  Files files_;
  Settings settings_;
  Scripts scripts_;
  std::array<Task, protocol::taskCount> tasks_;
  std::counting_semaphore<protocol::taskCount> finished_{0};
  Clock::time_point repeatsUntil_;
  Clock::time_point lastClosed_;
};

} // namespace lockgap::guest
