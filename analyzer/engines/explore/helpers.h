#pragma once

#include "analyzer/engines/explore/search/wakeup_tree.h"

#include <sys/types.h>

namespace lockgap::explore {

/// The other processes of a search. A process runs one program, so threads would not do.
class Helpers {
public:
  explicit Helpers(WakeupTree& tree) : tree_(tree) {}
  ~Helpers() { stop(); }
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;

  /// Forks until there are that many. Each runs `work` and ends.
  void topUp(unsigned count, const std::function<void()>& work);
  /// Forgets those that have ended. Fails if one was killed, as its executions are lost.
  void reap();
  /// Lets each finish its execution.
  void stop();

private:
  WakeupTree& tree_;
  std::vector<pid_t> processes_;
};

} // namespace lockgap::explore
