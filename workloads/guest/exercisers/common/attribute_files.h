#pragma once

#include "common/descriptor.h"

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lockgap::guest {

/// Reads an open proc, sysfs or debugfs file from its start, which makes the kernel regenerate it.
std::string readAttribute(const Descriptor& file);
std::string readAttribute(const std::filesystem::path& path);
bool writeAttribute(const std::filesystem::path& path, std::string_view value);

/// These files of a PCI device reach the hardware behind the driver's back.
bool bypassesDriver(const std::string& name);

/// The readable files below `root`. Links are not followed, as sysfs is full of cycles.
std::vector<std::filesystem::path> attributesBelow(const std::filesystem::path& root);

/// A step for a Crew that reads the next few of `files` on each call, round and round.
class AttributeSweep {
public:
  AttributeSweep(std::vector<std::filesystem::path> files, std::size_t filesPerStep);
  void operator()();

private:
  std::vector<std::filesystem::path> files_;
  std::size_t filesPerStep_;
  std::size_t next_ = 0;
};

} // namespace lockgap::guest
