// Tells scripts what the driver has made.
//   baseline       notes what there is before the driver loads
//   settle SECONDS waits for devices to stop appearing, and loads their drivers as udev would
//   kinds          the kinds of the new devices
//   list KIND      their folders in sysfs
//   driven MODULE  the folders of the devices that it drives

#include "common/attribute_files.h"
#include "common/crew.h"
#include "devices/survey.h"

#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <set>
#include <span>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

std::set<std::string> kindsAmong(const std::vector<Device>& devices) {
  std::set<std::string> kinds;
  for (const Device& device : devices)
    kinds.insert(device.kind);
  return kinds;
}

/// Whether a host is there and what it carries is not. Some scan their bus only after a pause.
bool awaitsScan(const std::set<std::string>& kinds) {
  constexpr std::array<std::pair<const char*, const char*>, 5> hosts = {
      {{"scsi_host", "scsi_device"},
       {"nvme", "block"},
       {"mmc_host", "block"},
       {"hdaudio", "pcm"},
       {"scsi_disk", "block"}}};
  return std::ranges::any_of(hosts, [&](const auto& host) {
    return kinds.contains(host.first) && !kinds.contains(host.second);
  });
}

void loadDrivers(const std::vector<Device>& devices, std::set<std::string>& tried) {
  std::vector<std::string> words = {"modprobe", "-qab", "--"};
  const std::size_t options = words.size();
  for (const Device& device : devices) {
    std::string alias = readAttribute(device.folder / "modalias");
    alias = alias.substr(0, alias.find('\n'));
    if (std::error_code vanished;
        !alias.empty() && !exists(device.folder / "driver", vanished) && tried.insert(alias).second)
      words.push_back(alias);
  }
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  if (pid_t child = 0;
      words.size() > options &&
      ::posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) == 0)
    ::waitpid(child, nullptr, 0);
}

void settle(std::chrono::seconds patience) {
  // Longer than USB storage waits before it scans. Counted in rounds, which a busy host stretches.
  constexpr int quietRounds = 12;
  const Survey survey;
  const Clock::time_point giveUp = Clock::now() + patience;
  std::set<std::string> tried;
  std::string event;
  for (int quiet = 0; Clock::now() < giveUp; ++quiet) {
    if (const std::string last = lastDeviceEvent(); last != std::exchange(event, last))
      quiet = 0;
    // By then a driver that is loaded has had its chance.
    if (quiet == quietRounds / 4)
      loadDrivers(survey.devices(), tried);
    if (quiet >= quietRounds && !awaitsScan(kindsAmong(survey.devices())))
      return;
    std::this_thread::sleep_for(100ms);
  }
}

bool serve(const std::string& command, const std::string& operand) {
  if (command == "baseline") {
    Survey::recordBaseline();
  } else if (command == "settle") {
    settle(std::chrono::seconds(std::strtol(operand.c_str(), nullptr, 10)));
  } else if (command == "kinds") {
    for (const std::string& kind : kindsAmong(Survey().devices()))
      std::cout << kind << '\n';
  } else if (command == "list") {
    for (const Device& device : Survey().devices())
      std::cout << (device.kind == operand ? device.folder.string() + '\n' : "");
  } else if (command == "driven") {
    for (const std::filesystem::path& folder : devicesDrivenBy(operand))
      std::cout << folder.native() << '\n';
  } else {
    return false;
  }
  return true;
}

} // namespace
} // namespace lockgap::guest

int main(int argc, char** argv) {
  const std::span words(argv, static_cast<std::size_t>(argc));
  if (words.size() > 1 && lockgap::guest::serve(words[1], words.size() > 2 ? words[2] : ""))
    return EXIT_SUCCESS;
  std::cerr << "usage: exercise-survey baseline|settle SECONDS|kinds|list KIND|driven MODULE\n";
  return EXIT_FAILURE;
}
