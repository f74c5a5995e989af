#pragma once

#include "analyzer/vm/guest_state.h"
#include "analyzer/vm/monitor.h"

#include <fstream>

namespace lockgap {

struct GuestOutcome {
  GuestState state;
  /// We stopped it, because it had gone silent.
  bool hung = false;
  ProcessResult qemu;
};

/// Empties a file, and follows it while another process writes it.
class LineReader {
public:
  explicit LineReader(const std::filesystem::path& file);

  /// The next whole line, if one has arrived.
  std::optional<std::string> next();

private:
  std::ifstream stream_;
  std::string partial_;
};

/// Starts QEMU, and listens to its guest.
class Supervisor {
public:
  explicit Supervisor(const Machine& machine);

  /// To be called often. False once the guest is done, dead or silent.
  bool watch();
  void readConsole();
  [[nodiscard]] const GuestState& state() const { return outcome_.state; }
  GuestOutcome stop();

private:
  [[nodiscard]] std::chrono::steady_clock::time_point guestTime() const;

  const Machine& machine_;
  LineReader console_;
  LineReader status_;
  Monitor monitor_;
  Process qemu_;
  GuestOutcome outcome_;
  std::chrono::steady_clock::time_point lastHeard_;
};

/// Runs QEMU until the guest is done, dead or silent, and shows its progress. `duration` is how
/// long the workload is expected to take.
GuestOutcome superviseGuest(const Machine& machine, int duration);

} // namespace lockgap
