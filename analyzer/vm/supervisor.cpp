#include "analyzer/vm/supervisor.h"

#include "analyzer/base/support/files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/vm/monitor.h"

#include <fmt/core.h>
#include <fstream>

namespace lockgap {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Follows a file that another process is writing.
class LineReader {
public:
  explicit LineReader(const std::filesystem::path& file) : stream_(file) {}

  /// The next whole line, if one has arrived.
  std::optional<std::string> next() {
    std::string piece;
    std::getline(stream_, piece);
    partial_ += piece;
    if (stream_.good()) {
      return std::exchange(partial_, "");
    }
    stream_.clear();
    return std::nullopt;
  }

private:
  std::ifstream stream_;
  std::string partial_;
};

/// How long the guest may stay silent. While the workload runs, init speaks every second.
Clock::duration patience(const Machine& machine, const GuestState& state) {
  if (machine.countsInstructions()) {
    return 10min;
  }
  const int slowdown = machine.slowKernel ? 4 : 1;
  if (state.stage == GuestStage::Booting) {
    return slowdown * (machine.kvm ? 15s : 90s);
  }
  // After a crash, wait only for the recorder to write what it has.
  return slowdown * (state.console.sawOops() ? 5s : 30s);
}

void announce(GuestStage stage, int duration) {
  if (stage == GuestStage::Loading) {
    progress("loading the modules");
  } else if (stage == GuestStage::Working) {
    progress(fmt::format("running the workload ({} s)", duration));
  } else if (stage == GuestStage::Unloading) {
    progress("unloading");
  }
}

} // namespace

GuestOutcome superviseGuest(const Machine& machine, int duration) {
  writeFile(machine.console, "");
  writeFile(machine.status, "");
  LineReader console(machine.console);
  LineReader status(machine.status);
  Monitor monitor(machine);
  Process qemu(qemuCommand(machine));

  GuestOutcome outcome;
  GuestState& state = outcome.state;
  // Time in which a busy host kept the guest from running does not count as its silence.
  const auto guestTime = [&] { return Clock::now() - qemu.timeStarved(); };
  auto lastHeard = guestTime();
  auto stageBegan = Clock::now();
  for (bool running = true; running && state.stage != GuestStage::Done && !outcome.hung;) {
    interruptibleSleep(50ms);
    // Asked before reading, so that QEMU's last words are read too.
    running = qemu.running();
    const auto now = Clock::now();
    while (const auto line = status.next()) {
      const GuestStage before = state.stage;
      state.readStatus(*line);
      if (!state.console.sawOops() || state.stage != before) {
        lastHeard = guestTime();
      }
      if (state.stage != before) {
        stageBegan = now;
        announce(state.stage, duration);
      } else if (state.stage == GuestStage::Working) {
        transientProgress(fmt::format("{} of {} s", (now - stageBegan) / 1s, duration));
      }
    }
    for (const std::string& request : std::exchange(state.requests, {})) {
      monitor.serve(request);
    }
    monitor.discardAnswers();
    while (const auto line = console.next()) {
      state.console.read(*line);
    }
    outcome.hung = running && guestTime() - lastHeard > patience(machine, state);
  }
  clearTransientProgress();
  qemu.kill();
  outcome.qemu = qemu.wait();
  return outcome;
}

} // namespace lockgap
