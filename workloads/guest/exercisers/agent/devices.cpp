#include "agent/devices.h"

#include <algorithm>

namespace lockgap::guest {
namespace {

void keepNew(std::vector<Target>& now, const std::vector<Target>& before) {
  std::erase_if(now, [&](const Target& target) {
    return std::ranges::count(before, target.folder, &Target::folder) != 0;
  });
}

} // namespace

Devices::Devices(const std::string& module)
    : module_(module), inventory_(module), atFirst_(inventory_.stock()) {}

void Devices::refresh() {
  if (!inventory_.refresh())
    return;
  Inventory::Stock now = inventory_.stock();
  newNames_.clear();
  lost_.clear();
  for (const auto& [kind, targets] : atFirst_.targets)
    match(kind, targets, std::move(now.targets[kind]));
}

/// Those that have left are paired, in order, with those of their kind that have come.
void Devices::match(const std::string& kind, const std::vector<Target>& before,
                    std::vector<Target> now) {
  keepNew(now, before);
  auto newcomer = now.begin();
  for (const Target& target : before) {
    if (std::error_code gone; exists(target.folder, gone))
      continue;
    if (newcomer != now.end()) {
      newNames_[target.folder] = newcomer->folder;
      if (!target.node.empty())
        newNames_[target.node] = newcomer->node;
      ++newcomer;
    } else if (!target.node.empty() || kind == "net" || kind == "can") {
      lost_ = target.folder;
    }
  }
}

std::map<std::string, std::vector<Target>> Devices::newcomers() const {
  if (inventory_.isCurrent())
    return {};
  Inventory::Stock before = inventory_.stock();
  Inventory::Stock now = Inventory(module_).stock();
  for (auto& [kind, targets] : now.targets)
    keepNew(targets, before.targets[kind]);
  return now.targets;
}

std::filesystem::path Devices::find(const std::string& path) const {
  for (const auto& [before, now] : newNames_) {
    if (path == before || path.starts_with(before + "/"))
      return now + path.substr(before.size());
  }
  return path;
}

} // namespace lockgap::guest
