#pragma once

#include "analyzer/kernel/modules/module_index.h"
#include "analyzer/vm/devices/catalog.h"

namespace lockgap {

/// What a driver says of the devices that it serves.
struct DriverAliases {
  /// Canonical.
  std::string module;
  std::vector<std::string> aliases;
};

/// Adds to the profile what gives the driver a device: QEMU's arguments, the stock modules on the
/// way to it, and the steps that create it. A library gets the device of a driver that uses it.
/// False if the driver needs hardware that is not to be had. One that names none is taken to make
/// its own devices.
[[nodiscard]] bool equip(Profile& profile, const DriverAliases& driver, const Catalog& catalog,
                         const ModuleIndex& index);

/// The same with the model or the simulation of this name. False if there is none.
[[nodiscard]] bool equipWith(Profile& profile, const DriverAliases& driver,
                             const std::string& device, const Catalog& catalog,
                             const ModuleIndex& index);

} // namespace lockgap
