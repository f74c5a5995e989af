#pragma once

#include "analyzer/vm/crash_reader.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockgap {

enum class GuestStage : uint8_t { Booting, Loading, Working, Unloading, Done };

/// What the guest has said so far, on its status port and its console.
struct GuestState {
  GuestStage stage = GuestStage::Booting;
  bool recording = false;
  std::string failedToLoad;
  std::vector<std::string> failedToUnload;
  int workloadStatus = 0;
  bool workloadStopped = false;
  /// The command that it was waiting in, if none of its processes had run for a long time.
  std::optional<std::string> workloadBlockedIn;
  /// /proc/sys/kernel/tainted at the end.
  unsigned long taint = 0;
  /// What the workload has asked to be done to the machine, and has not been yet.
  std::vector<std::string> requests;
  CrashReader console;

  /// One line from workloads/guest/init.
  void readStatus(std::string_view line);
};

} // namespace lockgap
