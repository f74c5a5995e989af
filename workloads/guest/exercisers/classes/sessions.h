#pragma once

#include "common/descriptor.h"

#include <cstddef>
#include <filesystem>

/// Each function is one short session with one device: it opens it, uses it at random and closes
/// it. The device may leave at any time. Those for a data path return the bytes that they moved.
namespace lockgap::guest {

struct Target {
  /// In sysfs.
  std::filesystem::path folder;
  /// In /dev.
  std::filesystem::path node;

  [[nodiscard]] Descriptor open(int flags = O_RDWR | O_NONBLOCK) const {
    return {node, flags | O_NOCTTY};
  }
};

std::size_t transferBlocks(const Target& disk);
std::size_t controlDisk(const Target& disk);
std::size_t sendScsiCommands(const Target& generic);

std::size_t useUsbDevice(const Target& device);

std::size_t streamTerminal(const Target& terminal);
std::size_t controlTerminal(const Target& terminal);

std::size_t useEventDevice(const Target& device);
std::size_t useJoystick(const Target& joystick);
std::size_t useRawHid(const Target& device);

std::size_t showFrames(const Target& display);
std::size_t useGraphicsBuffers(const Target& device);
std::size_t drawOnFramebuffer(const Target& framebuffer);

std::size_t streamVideo(const Target& device);
std::size_t controlVideo(const Target& device);

std::size_t useSequencer(const Target& sequencer);
std::size_t useInterface(const Target& interface);
std::size_t useWatchdog(const Target& watchdog);

/// For a character device of any other class.
std::size_t useUnknownNode(const Target& device);
/// Makes an item in a subsystem of configfs, sets it up, turns it on and removes it.
std::size_t useConfigfs(const Target& subsystem);

} // namespace lockgap::guest
