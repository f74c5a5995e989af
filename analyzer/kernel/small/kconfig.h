#pragma once

#include "analyzer/base/support/architecture.h"

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace lockgap {

/// What the options of a kernel tree depend on. Kconfig itself turns on only what they select.
class Kconfig {
public:
  /// Gives the text of a file that a `source` line names.
  using ReadFile = std::function<std::string(const std::string&)>;

  explicit Kconfig(const ReadFile& read);
  static Kconfig ofTree(const std::filesystem::path& tree, const Architecture& architecture);

  /// Settings such as CONFIG_X=m, for `option` and all that it depends on. Each is a module if it
  /// can be. Of alternatives it names all, since Kconfig drops those that cannot be set.
  [[nodiscard]] std::set<std::string> settingsFor(const std::string& option) const;
  /// The same for all that `option` selects without a condition, and what that selects in turn.
  [[nodiscard]] std::set<std::string> selectedBy(const std::string& option) const;

private:
  struct Option {
    bool mayBeModule = false;
    std::vector<std::string> dependencies;
    std::vector<std::string> selections;
  };
  class Reader;

  [[nodiscard]] std::set<std::string> closure(std::vector<std::string> pending,
                                              std::vector<std::string> Option::* edges) const;

  std::map<std::string, Option> options_;
};

} // namespace lockgap
