#include "analyzer/base/support/interrupt.h"

#include <poll.h>

namespace lockgap {
namespace {

constexpr std::array endingSignals{SIGINT, SIGTERM, SIGHUP};
volatile std::sig_atomic_t pendingSignal = 0;

void noteSignal(int signal) {
  pendingSignal = signal;
}

int takePendingSignal() {
  const int signal = pendingSignal;
  if (signal != 0) {
    pendingSignal = 0;
  }
  return signal;
}

} // namespace

InterruptScope::InterruptScope() {
  struct sigaction action = {};
  action.sa_handler = noteSignal;
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < endingSignals.size(); ++i) {
    sigaction(endingSignals[i], nullptr, &previous_[i]);
    const bool underNohup = endingSignals[i] == SIGHUP && previous_[i].sa_handler == SIG_IGN;
    if (!underNohup) {
      sigaction(endingSignals[i], &action, nullptr);
    }
  }
}

InterruptScope::~InterruptScope() {
  for (size_t i = 0; i < endingSignals.size(); ++i) {
    sigaction(endingSignals[i], &previous_[i], nullptr);
  }
  // A signal that came after the last wait must not be lost.
  if (const int signal = takePendingSignal()) {
    std::raise(signal);
  }
}

void interruptibleSleep(std::chrono::milliseconds time) {
  if (pendingSignal == 0) {
    poll(nullptr, 0, static_cast<int>(time.count()));
  }
  if (const int signal = takePendingSignal()) {
    throw Interrupted(signal);
  }
}

} // namespace lockgap
