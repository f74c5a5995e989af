#include "analyzer/kernel/kbuild/driver_build.h"

#include "analyzer/base/knowledge/rule_files.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/kbuild/kbuild.h"
#include "analyzer/kernel/kbuild/module_place.h"
#include "analyzer/kernel/modules/stock_modules.h"
#include "analyzer/kernel/source_tree.h"

#include <algorithm>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

InTreeRequest inTreeRequest(const Kernel& kernel, const Target& target,
                            const std::vector<std::string>& alsoInstrument) {
  InTreeRequest request;
  if (target.directory.empty()) {
    request = {target.profile.sources, target.profile.modules, target.profile.kconfig,
               target.profile.edits};
  }
  if (alsoInstrument.empty()) {
    return request;
  }
  const StockModules stock(kernel);
  for (const std::string& module : alsoInstrument) {
    const fs::path folder = stock.sourceFolder(module);
    const fs::path tree = kernelSource(kernel);
    const auto place = findPlace(tree, module, folder);
    if (!place) {
      throw Error("no Makefile of " + tree.string() + " builds a module named '" + module + "'",
                  "Leave it out of --instrument.");
    }
    std::ranges::copy(sourcePatterns(tree, *place), std::back_inserter(request.sources));
    request.modules.insert(request.modules.begin(), module);
  }
  return request;
}

void requireReplaceable(const Kernel& kernel, const Profile& profile) {
  const StockModules stock(kernel);
  for (const std::string& module : profile.modules) {
    stock.requireReplaceable(module);
    if (stock.isLoadable(module)) {
      continue;
    }
    for (const std::string& pattern : profile.sources) {
      for (const fs::path& match : matchingPaths(kernelSource(kernel), pattern)) {
        if (linksIntoKernel(fs::is_directory(match) ? match : match.parent_path(), module,
                            kernel)) {
          throw builtInError(module, kernel.release);
        }
      }
    }
  }
}

bool isNamedIn(const std::vector<std::string>& names, const fs::path& module) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return canonicalModuleName(name) == canonicalModuleName(module.stem());
  });
}

/// A folder of the kernel builds many drivers, and a borrowed profile says which one is meant.
std::vector<std::string> modulesToLoad(const std::vector<fs::path>& built, const Profile& profile,
                                       const BuildOptions& options) {
  const bool profileChooses = std::ranges::any_of(
      built, [&](const fs::path& module) { return isNamedIn(profile.modules, module); });
  std::vector<std::string> names;
  for (const fs::path& module : built) {
    if (!profileChooses || isNamedIn(profile.modules, module) ||
        isNamedIn(options.alsoInstrument, module)) {
      names.push_back(module.stem());
    }
  }
  return names;
}

std::vector<std::string> ignoredEdits(const Kernel& kernel, const SourceSet& sources) {
  std::vector<std::string> names;
  // A small kernel is built in a folder of links to the tree.
  if (std::error_code absent;
      kernel.driverTree.empty() ||
      fs::equivalent(kernel.sourceTree / "kernel", kernel.driverTree / "kernel", absent)) {
    return names;
  }
  for (const fs::path& name : editedSources(kernel.driverTree)) {
    if (!sources.files.contains(name)) {
      names.push_back(name);
    }
  }
  return names;
}

void moveToEnd(std::vector<fs::path>& modules, const std::string& name) {
  std::ranges::stable_partition(modules, [&](const fs::path& module) {
    return canonicalModuleName(module.stem()) != canonicalModuleName(name);
  });
}

} // namespace

std::string DriverBuild::describeIgnoredEdits() const {
  constexpr size_t shown = 3;
  std::vector<std::string> names = ignoredEdits;
  if (names.size() > shown) {
    names.resize(shown);
    names.push_back(std::to_string(ignoredEdits.size() - shown) + " more");
  }
  return "only the driver was taken from the tree, so the edits to " + join(names, ", ") +
         " had no effect; --small-kernel builds all of it";
}

void DriverBuild::copyTo(const fs::path& directory) const {
  for (const fs::path& module : modules) {
    copyFile(module, directory / module.filename());
  }
  if (!runtime.empty()) {
    copyFile(runtime, directory / runtime.filename());
  }
  writeFile(directory / "build.log", warnings);
}

Kernel findKernelFor(const KernelChoice& choice, const Target& target,
                     const BuildOptions& options) {
  const Profile& profile = target.profile;
  DriverNeeds needs{options.alsoInstrument, profile.stockModules, profile.kconfig};
  // A copy of a driver needs what the driver of its profile selects.
  std::ranges::copy(
      profile.modules,
      std::back_inserter(target.directory.empty() ? needs.modules : needs.stockModules));
  Kernel kernel = findKernel(choice, needs);
  if (!options.plain) {
    requireModelled(kernel);
  }
  return kernel;
}

DriverBuild buildDriver(const Kernel& kernel, const Target& target, const BuildOptions& options) {
  if (target.directory.empty()) {
    requireReplaceable(kernel, target.profile);
  }
  // The compiler would find a mistake too, but once for each file.
  knowledge::readKnowledge(resource("knowledge"), options.knowledge, seriesOf(kernel.release));
  const InTreeRequest inTree = inTreeRequest(kernel, target, options.alsoInstrument);
  DriverBuild build;
  std::vector<fs::path> results;
  const auto add = [&](const std::string& title, SourceSet sources) {
    const fs::path result =
        runKbuild(kernel, {title, std::move(sources), !options.plain, results,
                           options.moduleDirectory, options.knowledge, options.forFuzzing});
    results.push_back(result);
    std::ranges::copy(builtModules(result), std::back_inserter(build.modules));
  };

  if (!options.plain) {
    requireOptions(kernel, "the runtime",
                   {"CONFIG_KALLSYMS", "CONFIG_TRACEPOINTS", "CONFIG_CRC32"});
    results.push_back(runKbuild(
        kernel, {"the runtime", directorySources(resource("runtime-kmod"), kernel), false}));
    build.runtime = results.back() / "lockgap.ko";
  }
  if (options.forFuzzing) {
    results.push_back(
        runKbuild(kernel, {"the fuzzer's runtime",
                           directorySources(resource("runtime-kmod/fuzz"), kernel), false}));
    build.fuzzRuntime = results.back() / "lockgap-fuzz.ko";
  }
  if (!inTree.modules.empty()) {
    SourceSet sources = inTreeSources(kernelSource(kernel), inTree);
    build.ignoredEdits = ignoredEdits(kernel, sources);
    add(join(inTree.modules, ", "), std::move(sources));
  }
  if (!target.directory.empty()) {
    add(target.name, directorySources(target.directory, kernel, target.hasOwnBuild));
  }

  for (const std::string& name : target.profile.modules) {
    moveToEnd(build.modules, name);
  }
  build.wanted = modulesToLoad(build.modules, target.profile, options);
  for (const fs::path& result : results) {
    if (const std::string printed = readFile(result / "warnings.txt"); !printed.empty()) {
      build.warnings += printed + "\n";
    }
  }
  return build;
}

} // namespace lockgap
