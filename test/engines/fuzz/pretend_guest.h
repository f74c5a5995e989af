#pragma once

#include "analyzer/engines/fuzz/driver.h"
#include "analyzer/engines/fuzz/guest.h"

#include <algorithm>

namespace lockgap::fuzz {

inline constexpr std::uint32_t armIoctl = 0x40046101;
inline constexpr std::uint32_t fireIoctl = 0x6102;
inline constexpr std::uint32_t countIoctl = 0x6103;
inline constexpr std::uint32_t breakIoctl = 0x6104;
/// It is in no vocabulary.
inline constexpr std::uint64_t secret = 0x7a3c91d5;
inline constexpr SitePair racingSites{1, 2};

inline Action ioctlOf(std::uint32_t number, unsigned task = 1, std::vector<Patch> patches = {}) {
  return {.verb = Verb::Ioctl,
          .task = task,
          .file = "/dev/a",
          .number = number,
          .patches = std::move(patches)};
}

inline Driver pretendDriver() {
  Driver driver;
  for (const std::uint32_t number : {armIoctl, fireIoctl, countIoctl, breakIoctl})
    driver.inputs.ioctls[number] = {number};
  driver.inputs.vocabulary = {{5, 77}, {"on", "rate=%d"}};
  driver.inputs.attributes["mode"] = driver.inputs.vocabulary;
  driver.inputs.faultPoints[9] = "count:kmalloc#1";
  driver.sites.push_back({Site::Kind::Write, "a.count", {{"fire", "a.c", 10}}});
  driver.sites.push_back({Site::Kind::Write, "a.count", {{"count", "a.c", 20}}});
  driver.sites.push_back({Site::Kind::Lock, "a.lock", {{"count", "a.c", 19}}});
  return driver;
}

/// Once `arm` has been given the secret, for as long as the guest lives, `fire` races with `count`.
/// `break` crashes it, after a `count` in the same program or a `fire` that worked in any. The step
/// counts too.
class PretendGuest : public Guest {
public:
  explicit PretendGuest(std::vector<Program>& history) : history_(history) {}

  [[nodiscard]] bool isWell() const override { return true; }
  std::filesystem::path logSoFar() override { return {}; }
  Boot end(bool /*unloads*/) override { return {}; }

  std::vector<Offer> offers() override {
    return {{Offer::Kind::Node, "/dev/a", "misc"},
            {Offer::Kind::Node, "/dev/sg0", "scsi_generic"},
            {Offer::Kind::Node, "/sys/class/net/eth0", "net"},
            {Offer::Kind::Attribute, "/sys/class/misc/a/mode", "-rw"},
            {Offer::Kind::Attribute, "/sys/class/misc/a/remove", "-w"},
            {Offer::Kind::Step, "/sys/class/misc/a", "use"},
            {Offer::Kind::Script, "-", "suspend"}};
  }

  Outcome run(const Trial& trial) override {
    history_.push_back(trial.program);
    Outcome outcome{.time = std::chrono::milliseconds(2),
                    .results = std::vector<ActionResult>(trial.program.size())};
    std::map<std::uint32_t, unsigned> taskAt;
    for (size_t index = 0; const Action& action : trial.program) {
      outcome.results[index].wasRunning =
          action.number == breakIoctl && (taskAt.contains(2) || hasFired_);
      if (outcome.results[index++].wasRunning) {
        outcome.fate = Outcome::Fate::Dead;
        outcome.crashes.push_back({Crash::Kind::Oops, "broken"});
        return outcome;
      }
      if (action.verb == Verb::Ioctl && action.file == "/dev/a")
        serve(action, outcome, taskAt);
      if (action.verb == Verb::Step && action.text == "use")
        serve(ioctlOf(countIoctl, action.task), outcome, taskAt);
    }
    if (taskAt.size() == 2 && taskAt[1] != taskAt[2])
      outcome.candidates[racingSites] = true;
    if (!trial.surveys)
      outcome.comparisons.clear();
    return outcome;
  }

private:
  void serve(const Action& action, Outcome& outcome, std::map<std::uint32_t, unsigned>& taskAt) {
    if (action.number == armIoctl && action.argument == Argument::Value) {
      outcome.edges.push_back(0);
    } else if (action.number == armIoctl) {
      const auto word = std::ranges::find(action.patches, 0, &Patch::offset);
      const std::uint64_t given = word == action.patches.end() ? 0 : word->value;
      isArmed_ |= given == secret;
      outcome.edges.push_back(given == secret ? 1 : 2);
      outcome.comparisons.push_back({4, given, secret});
    } else if (action.number == fireIoctl && isArmed_) {
      outcome.edges.push_back(3);
      outcome.accesses.push_back({1, 0, 0});
      taskAt[1] = action.task;
      hasFired_ = true;
    } else if (action.number == fireIoctl) {
      outcome.edges.push_back(5);
    } else if (action.number == countIoctl) {
      outcome.edges.push_back(4);
      outcome.accesses.push_back({2, 0, 3});
      taskAt[2] = action.task;
    }
  }

  std::vector<Program>& history_;
  bool isArmed_ = false;
  bool hasFired_ = false;
};

/// Adds each program that any of its guests runs to `history`.
inline StartGuest pretendGuests(std::vector<Program>& history) {
  return [&history](Purpose) { return std::make_unique<PretendGuest>(history); };
}

} // namespace lockgap::fuzz
