#include "common/impatience.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace lockgap::guest {

Impatience::Impatience(std::chrono::nanoseconds patience) {
  // An ignored signal wakes nobody, so it needs a handler.
  struct sigaction action{};
  action.sa_handler = [](int) {};
  ::sigaction(SIGALRM, &action, nullptr);

  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGALRM;
  event._sigev_un._tid = ::gettid();
  if (::timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot create a timer");
  const timespec period{.tv_sec = 0, .tv_nsec = patience.count()};
  const itimerspec schedule{.it_interval = period, .it_value = period};
  ::timer_settime(timer_, 0, &schedule, nullptr);
}

Impatience::~Impatience() {
  ::timer_delete(timer_);
}

} // namespace lockgap::guest
