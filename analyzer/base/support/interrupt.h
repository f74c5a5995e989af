#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <exception>

namespace lockgap {

/// Unwinds the stack after Ctrl-C, so that destructors stop children and remove temporary files.
class Interrupted : public std::exception {
public:
  explicit Interrupted(int signal) : signal_(signal) {}

  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
  [[nodiscard]] int signal() const { return signal_; }

private:
  int signal_;
};

/// While one lives, SIGINT, SIGTERM and SIGHUP make the next wait throw Interrupted. Elsewhere they
/// end the program at once, which is right for code that only computes.
class InterruptScope {
public:
  InterruptScope();
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

private:
  std::array<struct sigaction, 3> previous_{};
};

/// Sleeps, and throws Interrupted if a signal has arrived.
void interruptibleSleep(std::chrono::milliseconds time);

} // namespace lockgap
