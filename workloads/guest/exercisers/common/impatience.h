#pragma once

#include <chrono>
#include <ctime>

namespace lockgap::guest {

/// While it lives, the calling thread keeps getting a harmless signal. That cuts short
/// interruptible sleeps: waits for what may never come, or those with which drivers pad a
/// self-test.
class Impatience {
public:
  /// `patience` is less than a second.
  explicit Impatience(std::chrono::nanoseconds patience = std::chrono::milliseconds(50));
  Impatience(const Impatience&) = delete;
  Impatience(Impatience&&) = delete;
  Impatience& operator=(const Impatience&) = delete;
  Impatience& operator=(Impatience&&) = delete;
  ~Impatience();

private:
  timer_t timer_{};
};

} // namespace lockgap::guest
