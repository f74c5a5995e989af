#include "analyzer/kernel/modules/module_index.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/modules/module_file.h"
#include "analyzer/kernel/modules/stock_modules.h"

#include <algorithm>
#include <fnmatch.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr size_t indexesKept = 24;

void runDepmod(const Kernel& kernel, const fs::path& folder) {
  const StockModules stock(kernel);
  for (const fs::path& file : stock.files()) {
    const fs::path link = folder / "kernel" / file.lexically_relative(stock.root());
    fs::create_directories(link.parent_path());
    fs::create_symlink(file, link);
  }
  for (const char* list : {"modules.order", "modules.builtin", "modules.builtin.modinfo"})
    writeFile(folder / list, readSourceIfAny(kernel.moduleTree / list));
  const TemporaryDirectory root;
  fs::create_directories(root.path() / "lib/modules");
  fs::create_directory_symlink(folder, root.path() / "lib/modules" / kernel.release);
  executeOrFail(
      {{requireProgram("depmod"), "--config", "/dev/null", "-b", root.path(), kernel.release}},
      "cannot index the modules of kernel " + kernel.release, "Fetch or install it again.");
}

std::string nameOfModuleFile(const fs::path& file) {
  const std::string name = file.filename();
  return canonicalModuleName(name.substr(0, name.find('.')));
}

} // namespace

fs::path indexedModules(const Kernel& kernel) {
  Fingerprint print;
  print.add(kernel.release);
  for (const fs::path& file : StockModules(kernel).files())
    print.addIdentity(file);
  return cacheEntry(fs::path("indexes") / print.hex(), [&](const fs::path& result) {
    progress("indexing the modules of Linux " + kernel.release + " (first use only)");
    pruneOldest(result.parent_path(), indexesKept);
    runDepmod(kernel, result);
  });
}

bool servesAlias(const std::vector<std::string>& patterns, const std::string& modalias) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), modalias.c_str(), 0) == 0;
  });
}

ModuleIndex::ModuleIndex(const Kernel& kernel) {
  const fs::path folder = indexedModules(kernel);
  read(readFile(folder / "modules.alias"), readFile(folder / "modules.dep"));
}

ModuleIndex::ModuleIndex(const std::string& aliases, const std::string& dependencies) {
  read(aliases, dependencies);
}

void ModuleIndex::read(const std::string& aliases, const std::string& dependencies) {
  for (const std::string& line : splitLines(aliases)) {
    if (const std::vector<std::string> words = split(line, " ");
        words.size() == 3 && words[0] == "alias")
      aliases_[words[2]].push_back(words[1]);
  }
  for (const std::string& line : splitLines(dependencies)) {
    std::string user;
    for (const std::string& file : split(line, ": ")) {
      std::set<std::string>& users = users_[nameOfModuleFile(file)];
      if (user.empty())
        user = nameOfModuleFile(file);
      else
        users.insert(user);
    }
  }
}

bool ModuleIndex::has(const std::string& module) const {
  return users_.contains(canonicalModuleName(module));
}

std::vector<std::string> ModuleIndex::aliasesOf(const std::string& module) const {
  const auto found = aliases_.find(canonicalModuleName(module));
  return found == aliases_.end() ? std::vector<std::string>() : found->second;
}

std::vector<std::string> ModuleIndex::serving(const std::string& modalias) const {
  std::vector<std::string> modules;
  for (const auto& [module, patterns] : aliases_) {
    if (servesAlias(patterns, modalias))
      modules.push_back(module);
  }
  return modules;
}

std::set<std::string> ModuleIndex::usersOf(const std::string& module) const {
  const auto found = users_.find(canonicalModuleName(module));
  return found == users_.end() ? std::set<std::string>() : found->second;
}

} // namespace lockgap
