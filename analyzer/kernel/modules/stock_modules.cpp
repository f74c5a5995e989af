#include "analyzer/kernel/modules/stock_modules.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/modules/module_file.h"

namespace lockgap {
namespace {

namespace fs = std::filesystem;

std::map<std::string, fs::path> readModuleList(const fs::path& list) {
  std::map<std::string, fs::path> modules;
  if (fs::exists(list)) {
    for (const std::string& line : splitLines(readFile(list))) {
      // Newer build trees list the objects.
      const fs::path path = fs::path(line).replace_extension(".ko");
      modules.emplace(canonicalModuleName(path.stem()), path);
    }
  }
  return modules;
}

std::optional<fs::path> perhapsCompressed(const fs::path& plain) {
  for (const char* compression : {"", ".xz", ".zst", ".gz"}) {
    if (fs::path path = plain.string() + compression; fs::exists(path)) {
      return path;
    }
  }
  return std::nullopt;
}

} // namespace

Error builtInError(const std::string& name, const std::string& release) {
  return {name + " is built into kernel " + release + ", so it cannot be replaced",
          "Add --small-kernel to build a kernel that has it as a module, if it can be one. Or read "
          "its source with `lockgap scan`."};
}

StockModules::StockModules(const Kernel& kernel)
    : release_(kernel.release), tree_(kernel.moduleTree), installed_(tree_ != kernel.buildTree),
      loadable_(readModuleList(tree_ / "modules.order")),
      builtIn_(readModuleList(tree_ / "modules.builtin")) {}

bool StockModules::isBuiltIn(const std::string& name) const {
  return builtIn_.contains(canonicalModuleName(name));
}

void StockModules::requireReplaceable(const std::string& name) const {
  if (isBuiltIn(name)) {
    throw builtInError(name, release_);
  }
}

bool StockModules::isLoadable(const std::string& name) const {
  return loadable_.contains(canonicalModuleName(name));
}

const fs::path& StockModules::listedPath(const std::string& name) const {
  if (const auto found = loadable_.find(canonicalModuleName(name)); found != loadable_.end()) {
    return found->second;
  }
  requireReplaceable(name);
  const auto meant = nearest(name, names());
  throw Error("kernel " + release_ + " has no module named '" + name + "'",
              (meant ? "Did you mean " + *meant + "? Otherwise use" : "Use") +
                  " a kernel whose configuration has it.");
}

fs::path StockModules::file(const std::string& name) const {
  const fs::path plain = tree_ / listedPath(name);
  if (const std::optional<fs::path> path = perhapsCompressed(plain)) {
    return *path;
  }
  throw Error(plain.string() + " is missing", "Build or install this kernel's modules.");
}

std::vector<std::string> StockModules::names() const {
  std::vector<std::string> names;
  names.reserve(loadable_.size());
  for (const auto& [known, path] : loadable_) {
    names.push_back(path.stem());
  }
  return names;
}

std::vector<fs::path> StockModules::files() const {
  std::vector<fs::path> files;
  for (const auto& [known, plain] : loadable_) {
    if (const std::optional<fs::path> path = perhapsCompressed(tree_ / plain)) {
      files.push_back(*path);
    }
  }
  return files;
}

fs::path StockModules::root() const {
  return installed_ ? tree_ / "kernel" : tree_;
}

fs::path StockModules::sourceFolder(const std::string& name) const {
  const fs::path folder = listedPath(name).parent_path();
  return installed_ ? folder.lexically_relative("kernel") : folder;
}

} // namespace lockgap
