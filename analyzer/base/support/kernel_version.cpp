#include "analyzer/base/support/kernel_version.h"

#include <cctype>
#include <charconv>
#include <cstring>

namespace lockgap {

std::string KernelSeries::text() const {
  return std::to_string(version) + "." + std::to_string(patchLevel);
}

std::optional<KernelSeries> parseSeries(std::string_view text) {
  KernelSeries series;
  const auto [dot, first] = std::from_chars(text.begin(), text.end(), series.version);
  if (first != std::errc() || dot == text.end() || *dot != '.')
    return std::nullopt;
  const auto [end, second] = std::from_chars(std::next(dot), text.end(), series.patchLevel);
  return second == std::errc() && end == text.end() ? std::optional(series) : std::nullopt;
}

KernelSeries seriesOf(std::string_view release) {
  const size_t end = release.find_first_not_of("0123456789", release.find('.') + 1);
  return parseSeries(release.substr(0, end)).value_or(KernelSeries());
}

bool isTooOld(const std::string& release) {
  return std::isdigit(static_cast<unsigned char>(release[0])) != 0 &&
         strverscmp(release.c_str(), oldestKernel) < 0;
}

} // namespace lockgap
