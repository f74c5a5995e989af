#include "analyzer/engines/explore/helpers.h"

#include "analyzer/base/support/error.h"

#include <csignal>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace lockgap::explore {

void Helpers::topUp(unsigned count, const std::function<void()>& work) {
  const pid_t leader = getpid();
  while (processes_.size() < count) {
    const pid_t process = fork();
    // The search gets by with fewer.
    if (process < 0)
      return;
    if (process > 0) {
      processes_.push_back(process);
      continue;
    }
    processes_.clear();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
      if (getppid() == leader)
        work();
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
}

void Helpers::reap() {
  bool wasKilled = false;
  std::erase_if(processes_, [&](pid_t process) {
    int status = 0;
    const bool hasEnded = waitpid(process, &status, WNOHANG) != 0;
    wasKilled |= status != 0;
    return hasEnded;
  });
  if (!wasKilled)
    return;
  // It may have held the lock that the others wait for.
  for (const pid_t process : processes_)
    kill(process, SIGKILL);
  throw Error("one of the processes of the search has died",
              "If memory ran out, give -j a lower number.");
}

void Helpers::stop() {
  tree_.tally().isStopped = true;
  for (const pid_t process : std::exchange(processes_, {}))
    waitpid(process, nullptr, 0);
}

} // namespace lockgap::explore
