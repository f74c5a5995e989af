#include "analyzer/kernel/choice.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/kernel/debian/stock_kernel.h"
#include "analyzer/kernel/small/small_kernel.h"
#include "analyzer/kernel/source_tree.h"

#include <sys/utsname.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

fs::path installedImage(const fs::path& root, const fs::path& modules, const std::string& release) {
  for (const fs::path& image : {modules / "vmlinuz", modules / "vmlinuz.unsigned"}) {
    if (fs::exists(image))
      return image;
  }
  return root / "boot" / ("vmlinuz-" + release);
}

Kernel stockKernel(const StockName& name, const Architecture& architecture) {
  if (name.series)
    requireModelledRelease(name.series->text());
  const StockKernel stock = fetchStockKernel(name, architecture);
  Kernel kernel = kernelBuiltIn(stock.root / "usr/src" / ("linux-headers-" + stock.release));
  kernel.release = stock.release;
  kernel.moduleTree = stock.root / "lib/modules" / stock.release;
  kernel.image = installedImage(stock.root, kernel.moduleTree, stock.release);
  kernel.packageVersion = stock.version;
  return kernel;
}

Kernel hostKernel() {
  utsname host{};
  uname(&host);
  const std::string release = host.release;
  const fs::path modules = fs::path("/lib/modules") / release;
  if (!fs::exists(modules / "build/.config")) {
    throw Error("the headers of the running kernel, " + release + ", are not in " +
                    (modules / "build").string(),
                "Install them (apt-get install linux-headers-" + release +
                    "), or choose --kernel 6.1, 6.12 or a built kernel tree.");
  }
  Kernel kernel = kernelBuiltIn(modules / "build");
  kernel.release = release;
  kernel.image = installedImage("/", modules, release);
  kernel.moduleTree = modules;
  if (findProgram("dpkg-query")) {
    kernel.packageVersion =
        execute({{"dpkg-query", "-W", "-f", "${Version}", "linux-headers-" + release}}).output;
  }
  return kernel;
}

Kernel namedKernel(const std::string& name, const Architecture& architecture) {
  if (const std::optional<StockName> stock = parseStockName(name))
    return stockKernel(*stock, architecture);
  if (name == "host")
    return hostKernel();
  if (fs::is_directory(name))
    return builtKernel(name);
  throw Error("unknown kernel '" + name + "'",
              "--kernel takes a series of Debian's such as 6.12 or 6.12-rt, latest, host, or the "
              "directory of a built kernel tree.");
}

std::string nearestKernel(const fs::path& tree, const Architecture& architecture) {
  const KernelSeries own = seriesOf(releaseOfTree(tree));
  const KernelSeries nearest = nearestStockSeries(own, architecture);
  if (nearest != own)
    progress("Debian has no Linux " + own.text() + "; the nearest is " + nearest.text());
  return StockName{nearest, configOfTree(tree).contains("CONFIG_PREEMPT_RT")}.text();
}

Kernel locate(const KernelChoice& choice, const fs::path& tree, const DriverNeeds& needs) {
  const Architecture& architecture =
      choice.architecture != nullptr ? *choice.architecture : architectureOfTree(tree);
  if (choice.isSmall && !tree.empty())
    return smallKernel(tree, architecture, needs, choice.fragments);
  std::string name = choice.name;
  if (name.empty())
    name = tree.empty() ? defaultKernel : nearestKernel(tree, architecture);
  Kernel kernel = namedKernel(name, architecture);
  if (!choice.isSmall)
    return kernel;
  return smallKernel(kernelSource(kernel),
                     choice.architecture != nullptr ? architecture : kernel.architecture(), needs,
                     choice.fragments);
}

void checkSupported(const Kernel& kernel, const KernelChoice& choice) {
  if (kernel.has("CONFIG_RANDSTRUCT") || kernel.has("CONFIG_GCC_PLUGIN_RANDSTRUCT")) {
    throw Error("kernel " + kernel.release +
                    " randomises its structure layouts (randstruct), so a module that lockgap "
                    "compiles would disagree with it",
                "Build it with CONFIG_RANDSTRUCT_NONE=y, or choose --kernel 6.1 or 6.12.");
  }
  const Architecture& own = kernel.architecture();
  if (choice.architecture != nullptr && choice.architecture != &own)
    throw Error("kernel " + kernel.release + " is for " + own.name + ", and not for " +
                    choice.architecture->name,
                "Leave out --arch, or choose another kernel.");
  requireOptions(kernel, "lockgap", {"CONFIG_MODULES"});
}

} // namespace

bool isKernelName(const std::string& name) {
  std::error_code absent;
  return name == "host" || parseStockName(name) || fs::is_directory(name, absent);
}

Kernel findKernel(const KernelChoice& choice, const DriverNeeds& needs) {
  const fs::path tree = choice.source.empty() ? "" : checkedSourceTree(choice.source);
  Kernel kernel = locate(choice, tree, needs);
  if (!tree.empty())
    kernel.driverTree = tree;
  checkSupported(kernel, choice);
  return kernel;
}

void updateIfLatest(const KernelChoice& choice) {
  if (const std::optional<StockName> name = parseStockName(choice.name); name && !name->series)
    updateLatest(choice.architecture != nullptr ? *choice.architecture : hostArchitecture());
}

} // namespace lockgap
