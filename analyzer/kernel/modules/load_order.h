#pragma once

#include "analyzer/kernel/modules/module_file.h"
#include "analyzer/kernel/modules/stock_modules.h"

#include <set>

namespace lockgap {

/// Hands out modules so that each comes once, after all that it depends on. A module that we built
/// takes the place of the stock module of its name.
class LoadOrder {
public:
  LoadOrder(const StockModules& stock, const std::vector<std::filesystem::path>& built);

  /// What must be loaded, after all that earlier calls returned, to have these modules.
  std::vector<ModuleFile> take(const std::vector<std::string>& names);

  [[nodiscard]] bool isBuilt(const std::string& name) const;

private:
  void visit(const std::string& name, std::vector<ModuleFile>& order);

  const StockModules& stock_;
  std::map<std::string, std::filesystem::path> built_;
  std::set<std::string> taken_;
};

} // namespace lockgap
