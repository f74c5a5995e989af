#include "classes/inventory.h"

#include "common/attribute_files.h"
#include "common/crew.h"
#include "common/random.h"

#include <algorithm>

namespace lockgap::guest {
namespace fs = std::filesystem;
namespace {

/// Names the folders, one to a line, of devices that another workload has to itself.
constexpr const char* reservations = "/run/reserved";

/// Whether the two are numbered neighbours, such as ram3 and ram4.
bool follows(const Device& device, const Device& before) {
  const std::string name = before.folder;
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  return digits < name.size() &&
         device.folder ==
             name.substr(0, digits) + std::to_string(std::stoull(name.substr(digits, 18)) + 1);
}

/// Some drivers make pools of devices that are all alike. The first two of a pool stand for it, and
/// the first two pools of a kind for the others.
std::vector<Device> withoutPools(const std::vector<Device>& devices) {
  constexpr std::ptrdiff_t smallestPool = 8;
  std::map<std::string, int> pools;
  std::vector<Device> kept;
  for (auto first = devices.begin(); first != devices.end();) {
    auto end = first + 1;
    while (end != devices.end() && follows(*end, *(end - 1)))
      ++end;
    // Minors of V4L2 and input are shared among unlike devices.
    const bool isPool =
        end - first >= smallestPool && first->kind != "video4linux" && first->kind != "event";
    if (!isPool || ++pools[first->kind] <= 2)
      kept.insert(kept.end(), first, isPool ? first + 2 : end);
    first = end;
  }
  return kept;
}

} // namespace

Inventory::Inventory(std::string module) : module_(std::move(module)) {
  refresh();
}

Inventory::Stock Inventory::takeStock() const {
  Stock stock{.ownAttributes = devicesDrivenBy(module_), .otherAttributes = survey_.files()};
  stock.ownAttributes.emplace_back("/sys/module/" + module_ + "/parameters");
  const std::string reserved = readAttribute(fs::path(reservations));
  for (const Device& device : withoutPools(survey_.devices())) {
    const fs::path node = device.node();
    (node.empty() && device.kind != "net" && !device.kind.ends_with("_host") ? stock.otherAttributes
                                                                             : stock.ownAttributes)
        .push_back(device.folder);
    const bool isEmptyDisk =
        device.kind == "block" && readAttribute(device.folder / "size") == "0\n";
    if (!isEmptyDisk && reserved.find(device.folder.string() + '\n') == std::string::npos)
      stock.targets[device.kind].push_back({device.folder, node});
  }
  return stock;
}

bool Inventory::refresh() {
  if (const std::string event = lastDeviceEvent(); event == std::exchange(lastEvent_, event))
    return false;
  Stock stock = takeStock();
  const std::scoped_lock lock(mutex_);
  stock_ = std::move(stock);
  return true;
}

Inventory::Stock Inventory::stock() const {
  const std::scoped_lock lock(mutex_);
  return stock_;
}

std::optional<Target> Inventory::pick(const std::string& kind) const {
  const std::scoped_lock lock(mutex_);
  const auto found = stock_.targets.find(kind);
  if (found == stock_.targets.end())
    return std::nullopt;
  const std::vector<Target>& targets = found->second;
  const auto turn =
      static_cast<std::size_t>(Clock::now().time_since_epoch() / std::chrono::milliseconds(700));
  return oneIn(3) ? randomChoice(targets) : targets[turn % targets.size()];
}

fs::path Inventory::pickAttributes() {
  const std::scoped_lock lock(mutex_);
  if (stock_.otherAttributes.empty() || oneIn(2))
    return randomChoice(stock_.ownAttributes);
  return stock_.otherAttributes[nextAttributes_++ % stock_.otherAttributes.size()];
}

} // namespace lockgap::guest
