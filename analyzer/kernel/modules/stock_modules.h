#pragma once

#include "analyzer/base/support/error.h"
#include "analyzer/kernel/kernel.h"

namespace lockgap {

Error builtInError(const std::string& name, const std::string& release);

/// The modules that came with a kernel, by name.
class StockModules {
public:
  explicit StockModules(const Kernel& kernel);

  [[nodiscard]] bool isBuiltIn(const std::string& name) const;
  /// Fails if it is built in: then a module of ours would not get its devices.
  void requireReplaceable(const std::string& name) const;
  [[nodiscard]] bool isLoadable(const std::string& name) const;
  [[nodiscard]] std::filesystem::path file(const std::string& name) const;
  /// Of the loadable ones, as their files spell them.
  [[nodiscard]] std::vector<std::string> names() const;
  /// Of those that were built or installed.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  /// The folder below which they lie as in the kernel tree.
  [[nodiscard]] std::filesystem::path root() const;
  /// Where in the kernel tree it is built, such as sound/core.
  [[nodiscard]] std::filesystem::path sourceFolder(const std::string& name) const;

private:
  [[nodiscard]] const std::filesystem::path& listedPath(const std::string& name) const;

  std::string release_;
  std::filesystem::path tree_;
  bool installed_;
  std::map<std::string, std::filesystem::path> loadable_;
  std::map<std::string, std::filesystem::path> builtIn_;
};

} // namespace lockgap
