#pragma once

#include "common/descriptor.h"

#include <sys/mman.h>

namespace lockgap::guest {

/// Maps a part of a device's memory, clears it and unmaps it. Returns the bytes that were cleared.
inline std::size_t clearMapping(const Descriptor& device, std::size_t size, off_t offset = 0) {
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, device.number(), offset);
  if (memory == MAP_FAILED)
    return 0;
  // A device that leaves takes its pages along. Touched by a system call, they raise no signal.
  static const Descriptor zeros("/dev/zero", O_RDONLY);
  const std::size_t cleared = zeros.read(memory, size);
  ::munmap(memory, size);
  return cleared;
}

} // namespace lockgap::guest
