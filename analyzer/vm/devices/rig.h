#pragma once

#include "analyzer/vm/devices/catalog.h"

namespace lockgap {

/// The guest may ask for the devices whose id begins so to be unplugged and plugged in again. Those
/// with a dash in their id are carried by another, and leave with it.
inline constexpr std::string_view spareDevicePrefix = "spare";

/// Emulated devices, put together on their buses.
class Rig {
public:
  explicit Rig(const Catalog& catalog) : catalog_(catalog) {}

  /// Plugs it into its carrier, and plugs into it what it carries. A spare carries only one device.
  void plug(const DeviceModel& model, bool isSpare);

  [[nodiscard]] const std::vector<std::string>& qemuArguments() const { return arguments_; }
  /// The modaliases of all devices.
  [[nodiscard]] const std::vector<std::string>& aliases() const { return aliases_; }

private:
  struct Bus {
    const DeviceModel* model = nullptr;
    std::string id;
    unsigned usedSlots = 0;
  };

  Bus& busOf(const std::string& carrier);
  void addDevice(const DeviceModel& model, const std::string& id, Bus* bus);
  std::string newId(std::string_view prefix);

  const Catalog& catalog_;
  std::map<std::string, Bus> carriers_;
  std::map<std::string_view, unsigned> idsUsed_;
  std::set<std::vector<std::string>> backends_;
  std::vector<std::string> arguments_;
  std::vector<std::string> aliases_;
};

} // namespace lockgap
