#pragma once

#include "analyzer/base/finding/crash.h"

#include <optional>
#include <vector>

namespace lockgap {

/// Picks the kernel's complaints out of a console, line by line.
class CrashReader {
public:
  /// One more is kept if it is an oops.
  static constexpr size_t mostCrashes = 100;
  static constexpr size_t longestTrace = 250;

  void read(std::string_view consoleLine);

  /// In the order of their first appearance, one for each title.
  [[nodiscard]] std::vector<Crash> crashes() const;
  /// The first line of the first oops, or else of the first complaint. Empty if there is none.
  [[nodiscard]] const std::string& worstLine() const { return worstLine_; }
  /// With those that repeat a title.
  [[nodiscard]] size_t complaints() const { return complaints_; }
  [[nodiscard]] bool sawOops() const { return sawOops_; }

private:
  void begin(Crash::Kind kind, std::string_view message);
  void append(std::string_view message);
  void end();

  std::vector<Crash> finished_;
  /// The one that is still being printed.
  std::optional<Crash> current_;
  size_t lines_ = 0;
  size_t complaints_ = 0;
  bool inStack_ = false;
  bool lacksFunction_ = false;
  std::string previousMessage_;
  std::string worstLine_;
  bool sawOops_ = false;
};

} // namespace lockgap
