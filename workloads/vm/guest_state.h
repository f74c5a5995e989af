#pragma once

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
  /// The kernel's first complaint, or its first crash if there was one.
  std::string kernelFault;
  bool crashed = false;

  /// One line from workloads/guest/init.
  void readStatus(std::string_view line);
  void readConsole(std::string_view line);
};

} // namespace lockgap
