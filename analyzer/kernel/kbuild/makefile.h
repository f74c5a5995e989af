#pragma once

#include <optional>
#include <string>
#include <vector>

/// What can be told of a Kbuild file or a Makefile without running it.
namespace lockgap {

std::vector<std::string> makefileWords(const std::string& text);

/// Where a Makefile lists a module.
struct ObjectLine {
  /// Such as obj-m or obj-$(CONFIG_X).
  std::string list;
  /// As that line spells it.
  std::string object;

  /// Such as m or CONFIG_X.
  [[nodiscard]] std::string condition() const;
};

std::optional<ObjectLine> moduleObject(const std::string& makefile, const std::string& module);

} // namespace lockgap
