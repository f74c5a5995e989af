// Works all the devices that a module has made, each as its class is worked, from several threads.
// At the end it prints the bytes that each class moved, and fails if a data path moved none.

#include "classes/attributes.h"
#include "classes/inventory.h"
#include "common/impatience.h"
#include "common/program.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

struct Activity {
  std::string kind;
  std::size_t (*session)(const Target&);
  int threads;
  Clock::duration rest;
  /// Whether a device that moves nothing is broken, and not merely idle.
  bool mustMove = false;
};

std::vector<Activity> classActivities() {
  return {{"block", transferBlocks, 3, 5ms, true},
          {"block", controlDisk, 1, 150ms},
          {"scsi_generic", sendScsiCommands, 2, 80ms},
          {"usb", useUsbDevice, 2, 100ms},
          {"tty", streamTerminal, 2, 20ms, true},
          {"tty", controlTerminal, 1, 60ms},
          {"event", useEventDevice, 3, 40ms},
          {"joystick", useJoystick, 2, 40ms},
          {"hidraw", useRawHid, 2, 60ms},
          {"display", showFrames, 1, 300ms},
          {"display", useGraphicsBuffers, 2, 80ms},
          {"renderer", useGraphicsBuffers, 1, 80ms},
          {"framebuffer", drawOnFramebuffer, 1, 100ms},
          {"video4linux", streamVideo, 3, 20ms, true},
          {"video4linux", controlVideo, 2, 30ms},
          {"sequencer", useSequencer, 3, 20ms, true},
          {"net", useInterface, 2, 20ms},
          {"watchdog", useWatchdog, 2, 20ms},
          {"configfs", useConfigfs, 1, 300ms}};
}

/// Those of the classes that are there. The nodes of any other class are at least opened.
std::vector<Activity> activitiesFor(const Inventory& inventory) {
  const std::vector<Activity> known = classActivities();
  std::vector<Activity> activities;
  for (const std::string& kind : inventory.kinds()) {
    const std::size_t before = activities.size();
    std::ranges::copy_if(known, std::back_inserter(activities),
                         [&](const Activity& activity) { return activity.kind == kind; });
    // Each PCM has room for few users, and the sound workload wants them.
    if (activities.size() == before && kind != "pcm" &&
        !inventory.pick(kind).value_or(Target()).node.empty())
      activities.push_back({kind, useUnknownNode, 2, 100ms});
  }
  return activities;
}

void exercise(Clock::duration duration, const Operands& operands) {
  Inventory inventory(operands[0]);
  const std::vector<Activity> activities = activitiesFor(inventory);
  std::map<std::string, std::atomic<std::size_t>> moved;
  // Sessions ask for SIGIO only so that drivers send it, and some make terminals hang up.
  for (const int signal : {SIGIO, SIGHUP})
    static_cast<void>(std::signal(signal, SIG_IGN));

  constexpr auto patience = 400ms;
  Crew crew(duration);
  crew.repeat(300ms, [&] { inventory.refresh(); });
  for (const Activity& activity : activities) {
    for (int thread = 0; thread < activity.threads; ++thread)
      crew.repeat(activity.rest, [&, &count = moved[activity.kind]] {
        const Impatience impatience(patience);
        if (const std::optional<Target> target = inventory.pick(activity.kind))
          count += activity.session(*target);
      });
  }
  for (int thread = 0; thread < 3; ++thread)
    crew.repeat(20ms, [&] {
      const Impatience impatience(patience);
      useAttributes(inventory.pickAttributes());
    });
  crew.finish();

  for (const auto& [kind, count] : moved) {
    if (count > 0)
      tellScript(kind + ": moved " + std::to_string(count) + " bytes");
  }
  for (const Activity& activity : activities) {
    if (activity.mustMove && moved[activity.kind] == 0)
      throw std::runtime_error("no data moved through the devices of the class " + activity.kind);
  }
}

} // namespace
} // namespace lockgap::guest

int main(int argc, char** argv) {
  return lockgap::guest::runExerciser(argc, argv, "MODULE", lockgap::guest::exercise);
}
