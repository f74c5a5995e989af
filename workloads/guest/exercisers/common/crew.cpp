#include "common/crew.h"

#include "common/random.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace lockgap::guest {
namespace {

std::vector<int> usableCpus() {
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    if (CPU_ISSET(cpu, &allowed))
      cpus.push_back(cpu);
  return cpus;
}

void pinThreadTo(int cpu) {
  cpu_set_t only{};
  CPU_SET(cpu, &only);
  ::sched_setaffinity(0, sizeof only, &only);
}

} // namespace

void raiseThreadPriority() {
  // Not a real-time class: sysfs readers spin on rtnl and would starve its holder.
  constexpr int niceness = -15;
  ::setpriority(PRIO_PROCESS, static_cast<id_t>(::gettid()), niceness);
}

void Crew::repeat(Clock::duration rest, Step step) {
  threads_.emplace_back([this, rest, step = std::move(step)] { loop(rest, step); });
}

void Crew::repeatOnEveryCpu(Clock::duration rest, const Step& step) {
  for (const int cpu : usableCpus())
    threads_.emplace_back([this, cpu, rest, step] {
      pinThreadTo(cpu);
      raiseThreadPriority();
      loop(rest, step);
    });
}

void Crew::finish() {
  threads_.clear();
  if (failure_)
    std::rethrow_exception(failure_);
}

void Crew::loop(Clock::duration rest, const Step& step) {
  while (Clock::now() < deadline_) {
    try {
      step();
    } catch (...) {
      std::call_once(failed_, [this] { failure_ = std::current_exception(); });
      return;
    }
    // Jitter keeps the threads from falling into step with each other or with a driver's timer.
    const Clock::duration jittered(randomBetween(rest.count() / 2, rest.count() * 3 / 2));
    std::this_thread::sleep_until(std::min(deadline_, Clock::now() + jittered));
  }
}

} // namespace lockgap::guest
