#include "analyzer/kernel/kbuild/by_hand.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/modules/load_order.h"
#include "analyzer/kernel/targets/bare_module.h"

#include <algorithm>

namespace lockgap {

namespace fs = std::filesystem;

ByHandBuild buildForLoadingByHand(const ByHandOptions& options) {
  Target target = findTarget(options.target);
  KernelChoice choice = options.kernel;
  if (choice.name.empty() && choice.source.empty() &&
      (choice.architecture == nullptr || choice.architecture->isHosts())) {
    choice.name = "host";
  }
  if (target.isBareModule) {
    findSources(target, referenceKernel(choice), choice.isSmall);
  }
  const Kernel kernel = findKernelFor(choice, target, options.build);
  ByHandBuild result;
  result.release = kernel.release;
  result.directory = options.output.empty()
                         ? cacheDirectory() / "modules" / (target.name + "-" + kernel.release)
                         : fs::weakly_canonical(fs::absolute(options.output));

  BuildOptions buildOptions = options.build;
  buildOptions.moduleDirectory = result.directory;
  const DriverBuild build = buildDriver(kernel, target, buildOptions);
  {
    const Descriptor lock = lockFile(cacheDirectory() / "modules.lock");
    build.copyTo(result.directory);
  }

  if (!build.ignoredEdits.empty()) {
    progress(build.describeIgnoredEdits());
  }

  std::vector<fs::path> files = build.modules;
  if (!build.runtime.empty()) {
    result.runtime = result.directory / build.runtime.filename();
    files.insert(files.begin(), build.runtime);
  }
  std::vector<std::string> names;
  std::map<std::string, fs::path> copies;
  for (const fs::path& file : files) {
    names.push_back(canonicalModuleName(file.stem()));
    copies[names.back()] = result.directory / file.filename();
  }

  const StockModules stock(kernel);
  for (const ModuleFile& module : LoadOrder(stock, files).take(names)) {
    const auto copy = copies.find(module.name());
    if (copy == copies.end()) {
      result.loadSteps.push_back("modprobe " + module.name());
      continue;
    }
    result.loadSteps.push_back("insmod " + shellQuote(copy->second));
    result.unloadSteps.insert(result.unloadSteps.begin(), "rmmod " + module.name());
    if (copy->second != result.runtime) {
      result.modules.push_back(copy->second);
    }
  }
  if (!target.profile.parameters.empty()) {
    result.loadSteps.back() += " " + target.profile.parameters;
  }
  return result;
}

} // namespace lockgap
