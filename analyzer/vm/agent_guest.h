#pragma once

#include "analyzer/base/support/files.h"
#include "analyzer/vm/channel.h"
#include "analyzer/vm/runner.h"

namespace lockgap {

/// A guest whose workload is the agent. The runner's build must be for fuzzing.
class AgentGuest : public fuzz::Guest {
public:
  /// Returns once the agent is up, or the guest has failed. `prefix` and `plan` are the runner's.
  AgentGuest(Runner& runner, const std::filesystem::path& prefix, bool isQuiet,
             const std::string& plan = "");
  ~AgentGuest() override;
  AgentGuest(const AgentGuest&) = delete;
  AgentGuest& operator=(const AgentGuest&) = delete;

  [[nodiscard]] bool isWell() const override { return fate_ == fuzz::Outcome::Fate::Well; }
  std::vector<fuzz::Offer> offers() override;
  fuzz::Outcome run(const fuzz::Trial& trial) override;
  std::filesystem::path logSoFar() override;
  Boot end(bool unloads) override;

private:
  /// False if no answer will come.
  bool ask(protocol::Errand errand, const fuzz::Trial& trial = {});
  void watchFor(fuzz::Seconds time);
  std::vector<Crash> newCrashes();

  Runner& runner_;
  bool isQuiet_;
  TemporaryDirectory scratch_;
  Machine machine_;
  std::optional<Channel> channel_;
  std::optional<Supervisor> supervisor_;
  std::chrono::steady_clock::time_point lastWatched_;
  fuzz::Outcome::Fate fate_ = fuzz::Outcome::Fate::Well;
  /// The function in which a task is blocked, if one is.
  std::string blockedIn_;
  size_t complaints_ = 0;
  std::map<std::string, unsigned> crashCounts_;
};

} // namespace lockgap
