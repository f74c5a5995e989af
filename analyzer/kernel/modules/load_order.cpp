#include "analyzer/kernel/modules/load_order.h"

namespace lockgap {

LoadOrder::LoadOrder(const StockModules& stock, const std::vector<std::filesystem::path>& built)
    : stock_(stock) {
  for (const std::filesystem::path& file : built) {
    built_.emplace(canonicalModuleName(file.stem()), file);
  }
}

bool LoadOrder::isBuilt(const std::string& name) const {
  return built_.contains(canonicalModuleName(name));
}

std::vector<ModuleFile> LoadOrder::take(const std::vector<std::string>& names) {
  std::vector<ModuleFile> order;
  for (const std::string& name : names) {
    const std::string bare = name.substr(0, name.find('?'));
    if (bare == name || isBuilt(bare) || stock_.isLoadable(bare)) {
      visit(bare, order);
    }
  }
  return order;
}

void LoadOrder::visit(const std::string& name, std::vector<ModuleFile>& order) {
  const std::string canonical = canonicalModuleName(name);
  if (!taken_.insert(canonical).second || (!isBuilt(name) && stock_.isBuiltIn(name))) {
    return;
  }
  ModuleFile module(isBuilt(name) ? built_.at(canonical) : stock_.file(name));
  for (const std::string& wanted : module.softDependencies()) {
    if (stock_.isLoadable(wanted)) {
      visit(wanted, order);
    }
  }
  for (const std::string& needed : module.dependencies()) {
    visit(needed, order);
  }
  order.push_back(std::move(module));
}

} // namespace lockgap
