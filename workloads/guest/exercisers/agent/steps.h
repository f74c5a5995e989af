#pragma once

#include "agent/devices.h"

#include <functional>

namespace lockgap::guest {

/// One session of a class's workload, with the device that has this folder in sysfs.
using Step = std::function<void(const std::filesystem::path&)>;

/// By their names, and the first names of their folders.
using Steps = std::map<std::pair<std::string, std::string>, Step>;

Steps stepsFor(const Devices& devices);

} // namespace lockgap::guest
