#pragma once

#include "analyzer/kernel/kernel.h"

#include <set>

namespace lockgap {

/// A folder in the cache that is laid out as /lib/modules/RELEASE: links to the kernel's modules,
/// and depmod's index of them.
std::filesystem::path indexedModules(const Kernel& kernel);

/// Whether a module with one of these alias patterns serves a device with that modalias.
bool servesAlias(const std::vector<std::string>& patterns, const std::string& modalias);

/// Which stock module serves which device, and which needs which. Names are canonical.
class ModuleIndex {
public:
  explicit ModuleIndex(const Kernel& kernel);
  /// From the text of modules.alias and modules.dep.
  ModuleIndex(const std::string& aliases, const std::string& dependencies);

  [[nodiscard]] bool has(const std::string& module) const;
  [[nodiscard]] std::vector<std::string> aliasesOf(const std::string& module) const;
  [[nodiscard]] std::vector<std::string> serving(const std::string& modalias) const;
  /// The modules that need it, also through others.
  [[nodiscard]] std::set<std::string> usersOf(const std::string& module) const;

private:
  void read(const std::string& aliases, const std::string& dependencies);

  std::map<std::string, std::vector<std::string>> aliases_;
  std::map<std::string, std::set<std::string>> users_;
};

} // namespace lockgap
