#include "analyzer/kernel/kernel.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/kernel_version.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/stock_kernel.h"

#include <sys/utsname.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

std::map<std::string, std::string> readConfig(const fs::path& file) {
  std::map<std::string, std::string> config;
  for (const std::string& line : splitLines(readFile(file, limits::source))) {
    if (const size_t equals = line.find('='); line.starts_with("CONFIG_") && equals < line.size()) {
      config[line.substr(0, equals)] = line.substr(equals + 1);
    }
  }
  return config;
}

/// The Makefile of a separate build folder does nothing but include the real one.
fs::path sourceTreeOf(const fs::path& buildTree) {
  if (fs::exists(buildTree / "Kbuild")) {
    return buildTree;
  }
  constexpr std::string_view directive = "include ";
  for (const std::string& line : splitLines(readFile(buildTree / "Makefile"))) {
    if (line.starts_with(directive) && line.ends_with("/Makefile") &&
        line.find('$') == std::string::npos) {
      return fs::weakly_canonical(buildTree / line.substr(directive.size())).parent_path();
    }
  }
  return buildTree;
}

std::string releaseIn(const fs::path& generated) {
  const fs::path header = generated / "utsrelease.h";
  const auto definition = split(fs::exists(header) ? readFile(header, limits::source) : "", "\"");
  return definition.size() > 1 ? definition[1] : "unknown";
}

Kernel withBuildTree(const fs::path& buildTree) {
  Kernel kernel;
  kernel.buildTree = fs::canonical(buildTree);
  kernel.sourceTree = sourceTreeOf(kernel.buildTree);
  kernel.config = readConfig(buildTree / ".config");
  return kernel;
}

Kernel stockKernel(const std::string& series) {
  const StockKernel stock = fetchStockKernel(series);
  Kernel kernel = withBuildTree(stock.root / "usr/src" / ("linux-headers-" + stock.release));
  kernel.release = stock.release;
  kernel.image = stock.root / "boot" / ("vmlinuz-" + stock.release);
  kernel.moduleTree = stock.root / "lib/modules" / stock.release;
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
  Kernel kernel = withBuildTree(modules / "build");
  kernel.release = release;
  kernel.image =
      fs::exists(modules / "vmlinuz") ? modules / "vmlinuz" : fs::path("/boot/vmlinuz-" + release);
  kernel.moduleTree = modules;
  if (findProgram("dpkg-query")) {
    kernel.packageVersion =
        execute({{"dpkg-query", "-W", "-f", "${Version}", "linux-headers-" + release}}).output;
  }
  return kernel;
}

Kernel builtKernel(const fs::path& tree) {
  for (const char* needed :
       {"Makefile", ".config", "Module.symvers", "include/generated/utsrelease.h"}) {
    if (!fs::exists(tree / needed)) {
      throw Error(tree.string() + " is not a built kernel tree: it has no " + needed,
                  "Build the kernel there (make bzImage modules), or choose --kernel 6.1 or 6.12.");
    }
  }
  Kernel kernel = withBuildTree(tree);
  kernel.release = releaseIn(tree / "include/generated");
  kernel.image = kernel.buildTree / "arch/x86/boot/bzImage";
  kernel.moduleTree = kernel.buildTree;
  return kernel;
}

Kernel locate(const std::string& name) {
  if (isStockSeries(name)) {
    return stockKernel(name);
  }
  if (name == "host") {
    return hostKernel();
  }
  if (fs::is_directory(name)) {
    return builtKernel(name);
  }
  throw Error("unknown kernel '" + name + "'",
              "--kernel takes 6.1, 6.12, host, or the directory of a built kernel tree.");
}

void checkSupported(const Kernel& kernel) {
  if (kernel.has("CONFIG_RANDSTRUCT") || kernel.has("CONFIG_GCC_PLUGIN_RANDSTRUCT")) {
    throw Error("kernel " + kernel.release +
                    " randomises its structure layouts (randstruct), so a module that lockgap "
                    "compiles would disagree with it",
                "Build it with CONFIG_RANDSTRUCT_NONE=y, or choose --kernel 6.1 or 6.12.");
  }
  requireOptions(kernel, "lockgap", {"CONFIG_X86_64", "CONFIG_MODULES"});
}

} // namespace

Kernel findKernel(const std::string& name) {
  Kernel kernel = locate(name);
  checkSupported(kernel);
  return kernel;
}

Kernel kernelDescribedIn(const fs::path& generated) {
  Kernel kernel{.release = releaseIn(generated)};
  for (const std::string& line : splitLines(readFile(generated / "autoconf.h", limits::source))) {
    if (const auto words = split(line, " "); words.size() > 2 && words[0] == "#define") {
      kernel.config[words[1]] = words[2];
    }
  }
  return kernel;
}

void requireModelledRelease(const std::string& release) {
  if (isTooOld(release)) {
    throw Error("kernel " + release + " is older than " + oldestKernel +
                    ": its callbacks and tracepoints differ from those that lockgap knows",
                std::string("Use Linux ") + oldestKernel + " or later.");
  }
}

void requireModelled(const Kernel& kernel) {
  requireModelledRelease(kernel.release);
  if (kernel.has("CONFIG_PREEMPT_RT")) {
    throw Error("kernel " + kernel.release +
                    " has CONFIG_PREEMPT_RT, under which spinlocks are sleeping locks that lockgap "
                    "does not see",
                "Use a kernel without it, such as --kernel 6.1 or 6.12.");
  }
  if (!kernel.has("CONFIG_SMP")) {
    throw Error("kernel " + kernel.release +
                    " was built without CONFIG_SMP, so its spinlocks compile to nothing that "
                    "lockgap could see",
                "Enable that and build it again, or choose --kernel 6.1 or 6.12.");
  }
}

void requireOptions(const Kernel& kernel, const std::string& user,
                    const std::vector<std::string>& options) {
  std::vector<std::string> missing = options;
  std::erase_if(missing, [&](const std::string& option) { return kernel.has(option); });
  if (!missing.empty()) {
    throw Error("kernel " + kernel.release + " was built without " + join(missing, ", ") +
                    ", which " + user + " needs",
                "Enable that and build it again, or choose --kernel 6.1 or 6.12.");
  }
}

fs::path kernelSource(const Kernel& kernel) {
  if (fs::exists(kernel.sourceTree / "kernel/fork.c")) {
    return kernel.sourceTree;
  }
  const std::vector<std::string> numbers = split(kernel.release, ".-+");
  if (kernel.packageVersion.empty() || numbers.size() < 2) {
    throw Error("the driver sources of kernel " + kernel.release + " are not in " +
                    kernel.sourceTree.string(),
                "Give the driver's source directory as the target, or choose --kernel 6.1, 6.12 "
                "or a full kernel tree.");
  }
  return fetchStockSource(numbers[0] + "." + numbers[1], kernel.packageVersion);
}

} // namespace lockgap
