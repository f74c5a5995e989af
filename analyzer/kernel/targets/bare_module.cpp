#include "analyzer/kernel/targets/bare_module.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/kbuild/module_place.h"
#include "analyzer/kernel/modules/stock_modules.h"
#include "analyzer/kernel/small/kconfig.h"

#include <algorithm>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

Error unknownModule(const std::string& name, const Kernel& kernel, const StockModules& stock) {
  auto meant = nearest(name, profileNames());
  if (!meant)
    meant = nearest(name, stock.names());
  return {"there is no profile or directory named '" + name + "', and Linux " + kernel.release +
              " has no such module",
          (meant ? "Did you mean " + *meant + "? " : "") + "See `lockgap profiles`."};
}

void addModule(Profile& profile, const fs::path& tree, const ModulePlace& place) {
  std::ranges::copy(sourcePatterns(tree, place), std::back_inserter(profile.sources));
  profile.modules.push_back(fs::path(place.line.object).stem());
}

/// Adds what `option` selects and the kernel has turned off.
void addSelected(Profile& profile, const fs::path& tree, const Kernel& kernel,
                 const std::string& option) {
  std::set<std::string> asModules;
  for (const std::string& setting :
       Kconfig::ofTree(tree, kernel.architecture()).selectedBy(option)) {
    const std::string selected = setting.substr(0, setting.find('='));
    if (kernel.has(selected))
      continue;
    profile.kconfig.push_back(setting);
    if (setting.ends_with("=m"))
      asModules.insert(selected);
  }
  if (asModules.empty())
    return;
  for (const ModulePlace& place : searchTree(
           tree, [&](const ObjectLine& line) { return asModules.contains(line.condition()); }))
    addModule(profile, tree, place);
}

} // namespace

Kernel referenceKernel(KernelChoice choice) {
  choice.isSmall = false;
  return findKernel(choice);
}

void findSources(Target& target, const Kernel& reference, bool forSmallKernel) {
  const StockModules stock(reference);
  if (!forSmallKernel)
    stock.requireReplaceable(target.name);
  const bool isStock = stock.isLoadable(target.name);
  const fs::path tree = kernelSource(reference);
  const auto place = findPlace(tree, target.name, isStock ? stock.sourceFolder(target.name) : "");
  if (!place)
    throw unknownModule(target.name, reference, stock);

  Profile& profile = target.profile;
  const std::string option = place->line.condition();
  if (option.starts_with("CONFIG_") && !reference.has(option)) {
    profile.kconfig.push_back(option + "=m");
    if (!forSmallKernel)
      addSelected(profile, tree, reference, option);
  }
  addModule(profile, tree, *place);
  target.name = profile.name = profile.modules.back();
  target.sourceFolder = place->folder;
}

} // namespace lockgap
