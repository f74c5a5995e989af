#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lockgap {

inline constexpr const char* oldestKernel = "6.1";

/// The first two numbers of a kernel's version. By default those of the oldest.
struct KernelSeries {
  unsigned version = 6;
  unsigned patchLevel = 1;

  [[nodiscard]] std::string text() const;
  auto operator<=>(const KernelSeries&) const = default;
};

/// Takes exactly two numbers, such as 6.12.
std::optional<KernelSeries> parseSeries(std::string_view text);
/// Takes a release, such as 6.12.9-amd64. The oldest series if it does not begin with one.
KernelSeries seriesOf(std::string_view release);

/// Whether a release, such as 5.10.0-30-amd64, comes before the oldest that lockgap knows.
bool isTooOld(const std::string& release);

} // namespace lockgap
