#include "classes/activities.h"

#include <algorithm>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

std::vector<Activity> classActivities() {
  return {{"block", "transfer", transferBlocks, 3, 5ms, true},
          {"block", "control", controlDisk, 1, 150ms},
          {"scsi_generic", "commands", sendScsiCommands, 2, 80ms},
          {"usb", "use", useUsbDevice, 2, 100ms},
          {"tty", "stream", streamTerminal, 2, 20ms, true},
          {"tty", "control", controlTerminal, 1, 60ms},
          {"event", "use", useEventDevice, 3, 40ms},
          {"joystick", "use", useJoystick, 2, 40ms},
          {"hidraw", "use", useRawHid, 2, 60ms},
          {"display", "frames", showFrames, 1, 300ms},
          {"display", "buffers", useGraphicsBuffers, 2, 80ms},
          {"renderer", "buffers", useGraphicsBuffers, 1, 80ms},
          {"framebuffer", "draw", drawOnFramebuffer, 1, 100ms},
          {"video4linux", "stream", streamVideo, 3, 20ms, true},
          {"video4linux", "control", controlVideo, 2, 30ms},
          {"sequencer", "use", useSequencer, 3, 20ms, true},
          {"net", "use", useInterface, 2, 20ms},
          {"watchdog", "use", useWatchdog, 2, 20ms},
          {"configfs", "item", useConfigfs, 1, 300ms}};
}

} // namespace

std::vector<Activity> activitiesFor(const std::map<std::string, std::vector<Target>>& devices) {
  const std::vector<Activity> known = classActivities();
  std::vector<Activity> activities;
  for (const auto& [kind, targets] : devices) {
    if (targets.empty())
      continue;
    const std::size_t before = activities.size();
    std::ranges::copy_if(known, std::back_inserter(activities),
                         [&](const Activity& activity) { return activity.kind == kind; });
    // Each PCM has room for few users, and the sound workload wants them.
    if (activities.size() == before && kind != "pcm" &&
        std::ranges::any_of(targets, [](const Target& target) { return !target.node.empty(); }))
      activities.push_back({kind, "use", useUnknownNode, 2, 100ms});
  }
  return activities;
}

} // namespace lockgap::guest
