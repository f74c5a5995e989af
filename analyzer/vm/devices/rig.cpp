#include "analyzer/vm/devices/rig.h"

#include "analyzer/base/support/text.h"

#include <algorithm>

namespace lockgap {

std::string Rig::newId(std::string_view prefix) {
  return std::string(prefix) + std::to_string(idsUsed_[prefix]++);
}

void Rig::addDevice(const DeviceModel& model, const std::string& id, Bus* bus) {
  std::ranges::copy(model.aliases, std::back_inserter(aliases_));
  if (!model.board.empty())
    return;
  std::vector<std::string> backend = model.backend.qemu;
  for (std::string& word : backend)
    word = replaceAll(word, "{id}", id);
  // One without an id of its own is shared, as a CAN bus is.
  if (backends_.insert(backend).second)
    std::ranges::copy(backend, std::back_inserter(arguments_));

  std::string device = replaceAll(
      model.name + ",id={id}," + model.backend.option + "," + model.options + ",", "{id}", id);
  if (bus != nullptr)
    device += replaceAll(replaceAll(bus->model->slot, "{id}", bus->id), "{n}",
                         std::to_string(bus->usedSlots++));
  arguments_.insert(arguments_.end(), {"-device", join(split(device, ","), ",")});
}

Rig::Bus& Rig::busOf(const std::string& carrier) {
  const auto [entry, isNew] = carriers_.try_emplace(carrier);
  Bus& bus = entry->second;
  if (isNew) {
    bus = {catalog_.model(carrier), newId("carrier")};
    addDevice(*bus.model, bus.id, nullptr);
  }
  return bus;
}

void Rig::plug(const DeviceModel& model, bool isSpare) {
  Bus own{&model, newId(isSpare ? spareDevicePrefix : "steady")};
  addDevice(model, own.id, model.carrier.empty() ? nullptr : &busOf(model.carrier));
  for (const std::string& name : model.carries) {
    const DeviceModel* carried = catalog_.model(name);
    if (carried == nullptr || (isSpare && own.usedSlots > 0))
      continue;
    // The last of several comes and goes while its bus stays.
    const bool comesAndGoes =
        own.usedSlots > 0 && &name == &model.carries.back() && !carried->isSingle;
    addDevice(*carried,
              comesAndGoes ? newId(spareDevicePrefix)
                           : own.id + "-" + std::to_string(own.usedSlots),
              &own);
  }
}

} // namespace lockgap
