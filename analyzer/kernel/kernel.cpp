#include "analyzer/kernel/kernel.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/kernel_version.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/debian/stock_kernel.h"

namespace lockgap {
namespace {

namespace fs = std::filesystem;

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

} // namespace

const Architecture& Kernel::architecture() const {
  for (const Architecture& each : architectures()) {
    if (has(each.option))
      return each;
  }
  throw Error("kernel " + release + " is neither for x86_64 nor for arm64",
              "Use a kernel for one of those.");
}

std::map<std::string, std::string> readConfig(const fs::path& file) {
  std::map<std::string, std::string> config;
  for (const std::string& line : splitLines(readFile(file, limits::source))) {
    if (const size_t equals = line.find('='); line.starts_with("CONFIG_") && equals < line.size()) {
      config[line.substr(0, equals)] = line.substr(equals + 1);
    }
  }
  return config;
}

Kernel kernelBuiltIn(const fs::path& buildTree) {
  Kernel kernel;
  kernel.buildTree = fs::canonical(buildTree);
  kernel.sourceTree = sourceTreeOf(kernel.buildTree);
  kernel.config = readConfig(buildTree / ".config");
  return kernel;
}

Kernel builtKernel(const fs::path& tree) {
  for (const char* needed :
       {"Makefile", ".config", "Module.symvers", "include/generated/utsrelease.h"}) {
    if (!fs::exists(tree / needed)) {
      throw Error(tree.string() + " is not a built kernel tree: it has no " + needed,
                  "Build the kernel and its modules there. Or give the tree to --source, which "
                  "takes only the driver from it.");
    }
  }
  Kernel kernel = kernelBuiltIn(tree);
  kernel.release = releaseIn(tree / "include/generated");
  const Architecture& architecture = kernel.architecture();
  kernel.image = kernel.buildTree / architecture.folder / "boot" / architecture.image;
  kernel.moduleTree = kernel.buildTree;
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
  if (!kernel.driverTree.empty()) {
    return kernel.driverTree;
  }
  if (fs::exists(kernel.sourceTree / "kernel/fork.c")) {
    return kernel.sourceTree;
  }
  if (kernel.packageVersion.empty()) {
    throw Error("the driver sources of kernel " + kernel.release + " are not in " +
                    kernel.sourceTree.string(),
                "Give them with --source TREE, or the driver's source directory as the target.");
  }
  return fetchStockSource(seriesOf(kernel.release), kernel.packageVersion);
}

} // namespace lockgap
