#include "analyzer/vm/supervisor.h"

#include "analyzer/base/support/files.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/progress.h"

#include <fmt/core.h>

namespace lockgap {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How long the guest may stay silent. While the workload runs, init speaks every second.
Clock::duration patience(const Machine& machine, const GuestState& state) {
  if (machine.countsInstructions()) {
    return 10min;
  }
  const int slowdown = machine.slowKernel ? 4 : 1;
  if (state.stage == GuestStage::Booting) {
    return slowdown * (machine.kvm ? 15s : 90s);
  }
  // A search has little to lose by starting another guest.
  if (!machine.sharedMemory.empty() && state.stage == GuestStage::Working) {
    return slowdown * 15s;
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

LineReader::LineReader(const std::filesystem::path& file) {
  writeFile(file, "");
  stream_.open(file);
}

std::optional<std::string> LineReader::next() {
  std::string piece;
  std::getline(stream_, piece);
  partial_ += piece;
  if (stream_.good()) {
    return std::exchange(partial_, "");
  }
  stream_.clear();
  return std::nullopt;
}

Supervisor::Supervisor(const Machine& machine)
    : machine_(machine), console_(machine.console), status_(machine.status), monitor_(machine),
      qemu_(qemuCommand(machine)), lastHeard_(guestTime()) {}

/// Time in which a busy host kept the guest from running does not count as its silence.
Clock::time_point Supervisor::guestTime() const {
  return Clock::now() - qemu_.timeStarved();
}

void Supervisor::readConsole() {
  while (const auto line = console_.next()) {
    outcome_.state.console.read(*line);
  }
}

bool Supervisor::watch() {
  GuestState& state = outcome_.state;
  // Asked before reading, so that QEMU's last words are read too.
  const bool running = qemu_.running();
  while (const auto line = status_.next()) {
    const GuestStage before = state.stage;
    state.readStatus(*line);
    if (!state.console.sawOops() || state.stage != before) {
      lastHeard_ = guestTime();
    }
  }
  for (const std::string& request : std::exchange(state.requests, {})) {
    monitor_.serve(request);
  }
  monitor_.discardAnswers();
  readConsole();
  outcome_.hung = running && guestTime() - lastHeard_ > patience(machine_, state);
  return running && state.stage != GuestStage::Done && !outcome_.hung;
}

GuestOutcome Supervisor::stop() {
  qemu_.kill();
  outcome_.qemu = qemu_.wait();
  return outcome_;
}

GuestOutcome superviseGuest(const Machine& machine, int duration) {
  Supervisor supervisor(machine);
  GuestStage announced = GuestStage::Booting;
  auto stageBegan = Clock::now();
  for (bool goesOn = true; goesOn;) {
    interruptibleSleep(50ms);
    goesOn = supervisor.watch();
    const GuestStage stage = supervisor.state().stage;
    if (stage != std::exchange(announced, stage)) {
      stageBegan = Clock::now();
      announce(stage, duration);
    } else if (stage == GuestStage::Working) {
      transientProgress(fmt::format("{} of {} s", (Clock::now() - stageBegan) / 1s, duration));
    }
  }
  clearTransientProgress();
  return supervisor.stop();
}

} // namespace lockgap
