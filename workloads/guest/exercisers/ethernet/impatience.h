#pragma once

#include <ctime>

namespace lockgap::guest {

/// While it lives, the calling thread keeps getting a harmless signal. That cuts short the
/// interruptible sleeps, seconds long, with which drivers pad a self-test or blink an LED.
class Impatience {
public:
  Impatience();
  Impatience(const Impatience&) = delete;
  Impatience(Impatience&&) = delete;
  Impatience& operator=(const Impatience&) = delete;
  Impatience& operator=(Impatience&&) = delete;
  ~Impatience();

private:
  timer_t timer_{};
};

} // namespace lockgap::guest
