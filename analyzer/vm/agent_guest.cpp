#include "analyzer/vm/agent_guest.h"

#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/text.h"
#include "analyzer/vm/diagnosis.h"

#include <thread>

namespace lockgap {
namespace {

using namespace std::chrono_literals;
using protocol::Errand;
using Fate = fuzz::Outcome::Fate;

constexpr const char* copyOfLog = "so-far.log";
/// The runtime writes its records within a quarter of a second.
constexpr auto timeToWriteLog = 700ms;
/// The agent gives up on a task long before. This is for when it is itself blocked.
constexpr auto longestErrand = 10min;

} // namespace

AgentGuest::AgentGuest(Runner& runner, const std::filesystem::path& prefix, bool isQuiet,
                       const std::string& plan)
    : runner_(runner), isQuiet_(isQuiet), machine_(runner.makeMachine(scratch_.path(), prefix)) {
  machine_.sharedMemory = scratch_.path() / "channel";
  for (int retries = 0;;) {
    supervisor_.reset();
    channel_.emplace(machine_.sharedMemory);
    runner.equip(machine_, plan);
    if (!isQuiet && prefix.empty())
      runner.announce(machine_);
    supervisor_.emplace(machine_);
    // An empty program takes what the driver did while it loaded.
    if (ask(Errand::Run))
      break;
    watchFor(timeToWriteLog);
    if (!runner.needsAnotherStart(supervisor_->stop(), machine_, retries)) {
      fate_ = Fate::Dead;
      break;
    }
  }
  newCrashes();
}

AgentGuest::~AgentGuest() {
  // After an interrupt, the log is left for `lockgap analyze`.
  supervisor_.reset();
  try {
    std::filesystem::remove(runner_.directory() / copyOfLog);
    if (!machine_.logDisk.empty())
      trimTrailingZeros(machine_.logDisk);
  } catch (const std::exception&) {
    return;
  }
}

bool AgentGuest::ask(Errand errand, const fuzz::Trial& trial) {
  using Clock = std::chrono::steady_clock;
  channel_->ask(errand, trial);
  const Clock::time_point asked = Clock::now();
  const auto patience = supervisor_->state().stage == GuestStage::Working && !machine_.slowKernel &&
                                !machine_.countsInstructions()
                            ? 70s
                            : longestErrand;
  for (Clock::time_point now = asked; now - asked < patience; now = Clock::now()) {
    if (now - lastWatched_ > 20ms) {
      lastWatched_ = now;
      interruptibleSleep(0ms);
      if (!supervisor_->watch() || supervisor_->state().console.sawOops())
        return channel_->isAnswered() && !supervisor_->state().console.sawOops();
    }
    if (channel_->isAnswered())
      return true;
    // Each wake-up may take a processor from the guest.
    std::this_thread::sleep_for(std::clamp<Clock::duration>((now - asked) / 8, 200us, 5ms));
  }
  blockedIn_ = "the agent's own calls";
  return false;
}

void AgentGuest::watchFor(fuzz::Seconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end && supervisor_->watch())
    interruptibleSleep(20ms);
}

std::vector<Crash> AgentGuest::newCrashes() {
  supervisor_->readConsole();
  const CrashReader& console = supervisor_->state().console;
  if (console.complaints() == std::exchange(complaints_, console.complaints()))
    return {};
  std::vector<Crash> crashes = console.crashes();
  std::erase_if(crashes, [&](const Crash& crash) {
    return crash.count == std::exchange(crashCounts_[crash.title], crash.count);
  });
  return crashes;
}

std::vector<fuzz::Offer> AgentGuest::offers() {
  return ask(Errand::List) ? channel_->offers() : std::vector<fuzz::Offer>();
}

fuzz::Outcome AgentGuest::run(const fuzz::Trial& trial) {
  const auto began = std::chrono::steady_clock::now();
  const bool isAlive = ask(Errand::Run, trial);
  fuzz::Outcome outcome = channel_->outcome();
  supervisor_->readConsole();
  if (!isAlive || supervisor_->state().console.sawOops())
    outcome.fate = Fate::Dead;
  fate_ = outcome.fate;
  if (fate_ == Fate::Blocked)
    blockedIn_ = outcome.trouble;
  // The rest of an oops has yet to be printed, too.
  if (fate_ == Fate::Blocked || fate_ == Fate::Dead)
    watchFor(timeToWriteLog);
  outcome.crashes = newCrashes();
  if (fate_ == Fate::Dead && ranStaleBreakpoint(readFile(machine_.console))) {
    outcome.fate = fate_ = Fate::EmulatorFault;
    outcome.crashes.clear();
  }
  outcome.time = std::chrono::steady_clock::now() - began;
  return outcome;
}

std::filesystem::path AgentGuest::logSoFar() {
  // Beside the modules, and without the hole that most of the disk is.
  std::filesystem::path copy = runner_.directory() / copyOfLog;
  writeFile(copy, readUpToHole(machine_.logDisk));
  return copy;
}

Boot AgentGuest::end(bool unloads) {
  const bool canAnswer = fate_ == Fate::Well || fate_ == Fate::LostDevice;
  bool isDropped = !blockedIn_.empty();
  if (canAnswer && unloads && ask(Errand::Leave))
    watchFor(longestErrand);
  else if (canAnswer && !unloads)
    isDropped = ask(Errand::CloseLog);
  GuestOutcome outcome = supervisor_->stop();
  if (isDropped)
    outcome.state.stage = GuestStage::Done;
  // Actions may well leave something behind that holds the module. The log is closed all the same.
  const std::vector<std::string> held = std::exchange(outcome.state.failedToUnload, {});
  Boot boot = runner_.conclude(outcome, machine_, isQuiet_);
  if (!held.empty())
    boot.notes.push_back("the actions left " + join(held, ", ") +
                         " in use, so it was not unloaded");
  if (!blockedIn_.empty())
    boot.problems.push_back("a task was blocked in " + blockedIn_);
  if (outcome.state.console.sawOops() && ranStaleBreakpoint(readFile(machine_.console))) {
    std::erase_if(boot.crashes, [](const Crash& crash) { return crash.kind == Crash::Kind::Oops; });
    boot.problems = {"QEMU ran kernel code that had just been patched away, and the guest crashed"};
  }
  return boot;
}

} // namespace lockgap
