#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace lockgap::guest {

using Clock = std::chrono::steady_clock;

/// Threads that each repeat one step until a shared deadline. Destruction waits for them.
class Crew {
public:
  using Step = std::function<void()>;

  explicit Crew(Clock::duration duration) : deadline_(Clock::now() + duration) {}

  [[nodiscard]] Clock::time_point deadline() const { return deadline_; }

  /// Repeats `step` on a new thread, resting about `rest` in between.
  void repeat(Clock::duration rest, Step step);

  /// Repeats a copy of `step` on every CPU, ahead of ordinary tasks. Whichever CPU a rare driver
  /// function runs on, another is then about to take this path.
  void repeatOnEveryCpu(Clock::duration rest, const Step& step);

  /// Waits for the deadline and for every step under way. Rethrows if a step threw.
  void finish();

private:
  void loop(Clock::duration rest, const Step& step);

  Clock::time_point deadline_;
  std::once_flag failed_;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

/// Lets the calling thread run ahead of the bulk traffic and of the shell's tools.
void raiseThreadPriority();

} // namespace lockgap::guest
