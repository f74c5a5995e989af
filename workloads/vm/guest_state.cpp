#include "workloads/vm/guest_state.h"

#include "analyzer/support/text.h"

#include <array>
#include <cstdlib>
#include <map>

namespace lockgap {
namespace {

struct FaultSign {
  std::string_view text;
  bool crash;
};

constexpr std::array faultSigns = {
    FaultSign{"Kernel panic", true},
    FaultSign{"BUG: kernel NULL pointer", true},
    FaultSign{"BUG: unable to handle", true},
    FaultSign{"kernel BUG at", true},
    FaultSign{"general protection fault", true},
    FaultSign{"divide error:", true},
    FaultSign{"invalid opcode:", true},
    FaultSign{"Oops:", true},
    FaultSign{"watchdog: BUG: soft lockup", true},
    FaultSign{"BUG:", false},
    FaultSign{"WARNING: CPU:", false},
    FaultSign{"WARNING: possible", false},
    FaultSign{"WARNING: inconsistent", false},
    FaultSign{"WARNING: suspicious", false},
    FaultSign{"WARNING: bad unlock", false},
    FaultSign{"WARNING: lock held", false},
    FaultSign{"WARNING: held lock", false},
    FaultSign{"UBSAN:", false},
    FaultSign{"INFO: task ", false},
    FaultSign{"rcu: INFO:", false},
};

/// What follows the kernel's time stamp. The workload shares the console and may print anything,
/// also the beginning of the same line.
std::string_view kernelMessage(std::string_view line) {
  for (size_t open = line.find('['); open != std::string_view::npos;
       open = line.find('[', open + 1)) {
    size_t end = line.find_first_not_of(" 0123456789.", open + 1);
    constexpr size_t stampWidth = 12;
    if (end == std::string_view::npos || line[end] != ']' || end - open <= stampWidth) {
      continue;
    }
    // CONFIG_PRINTK_CALLER adds a second bracket.
    end = line.find("] ", end);
    return end == std::string_view::npos ? "" : line.substr(end + 2);
  }
  return "";
}

} // namespace

void GuestState::readStatus(std::string_view line) {
  static const std::map<std::string, GuestStage> stages = {{"loading", GuestStage::Loading},
                                                           {"working", GuestStage::Working},
                                                           {"unloading", GuestStage::Unloading},
                                                           {"done", GuestStage::Done}};
  std::vector<std::string> words = split(line, " \r");
  words.resize(2);
  const std::string& event = words[0];
  if (const auto found = stages.find(event); found != stages.end()) {
    stage = found->second;
  } else if (event == "recording") {
    recording = true;
  } else if (event == "load-failed") {
    failedToLoad = words[1];
  } else if (event == "unload-failed") {
    failedToUnload.push_back(words[1]);
  } else if (event == "workload-exit") {
    workloadStatus = static_cast<int>(std::strtol(words[1].c_str(), nullptr, 10));
  } else if (event == "workload-stopped") {
    workloadStopped = true;
  }
}

void GuestState::readConsole(std::string_view line) {
  const std::string_view message = kernelMessage(line.substr(0, line.find('\r')));
  for (const FaultSign& sign : faultSigns) {
    if (message.starts_with(sign.text)) {
      if (kernelFault.empty() || (sign.crash && !crashed)) {
        kernelFault = message;
      }
      crashed = crashed || sign.crash;
      return;
    }
  }
}

} // namespace lockgap
