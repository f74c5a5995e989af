#pragma once

#include <optional>
#include <string>
#include <vector>

/// What can be told of a Kbuild file or a Makefile without running it.
namespace lockgap {

std::vector<std::string> makefileWords(const std::string& text);

/// Where a Makefile lists a module or a subfolder.
struct ObjectLine {
  /// Such as obj-m or obj-$(CONFIG_X).
  std::string list;
  /// As that line spells it.
  std::string object;

  /// Such as m or CONFIG_X.
  [[nodiscard]] std::string condition() const;
  [[nodiscard]] bool builds(const std::string& module) const;
};

/// Each word of its obj- lines, and of the variables that these name.
std::vector<ObjectLine> objectLines(const std::string& makefile);

std::optional<ObjectLine> moduleObject(const std::string& makefile, const std::string& module);

/// The objects that any configuration links into `object`, which is just itself unless the Makefile
/// lists parts. Nothing if it takes make to work them out.
std::optional<std::vector<std::string>> partsOf(const std::string& makefile,
                                                const std::string& object);

} // namespace lockgap
