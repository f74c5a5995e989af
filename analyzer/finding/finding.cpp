#include "analyzer/finding/finding.h"

#include "analyzer/support/fingerprint.h"

#include <algorithm>
#include <tuple>

namespace lockgap {
namespace {

/// Smaller is worse.
auto severity(const Finding& finding) {
  constexpr int harmless = 100;
  const int harm = finding.harm.empty() ? harmless : static_cast<int>(finding.harm.front());
  // A lock that the driver takes itself shows what its authors meant to protect.
  const auto isDrivers = [](const HeldLock& lock) { return lock.takenAt.has_value(); };
  return std::tuple(finding.hidden != Hidden::No, !finding.benignReason.empty(), harm,
                    std::ranges::none_of(finding.accesses[1].locks, isDrivers),
                    -static_cast<int>(finding.evidence));
}

} // namespace

std::string Finding::id() const {
  constexpr size_t digits = 16;
  const auto [first, second] =
      std::minmax(accesses[0].place().function,
                  accesses[evidence == Evidence::Static ? 0 : 1].place().function);
  // The leading digits of this hash depend little on the last bytes, so the name goes in twice.
  return Fingerprint().add(variable).add(first).add(second).add(variable).hex().substr(0, digits);
}

std::string_view nameOf(Evidence evidence) {
  constexpr std::array<std::string_view, 4> names{"static", "predicted", "overlapped", "witnessed"};
  return names.at(static_cast<size_t>(evidence));
}

std::string_view nameOf(Harm harm) {
  constexpr std::array<std::string_view, 4> names{"null-dereference", "infinite-loop",
                                                  "unprotected-write", "inconsistency"};
  return names.at(static_cast<size_t>(harm));
}

std::string_view nameOf(Hidden hidden) {
  constexpr std::array<std::string_view, 5> names{"", "declared", "statistics", "no-lock",
                                                  "weak-rule"};
  return names.at(static_cast<size_t>(hidden));
}

void sortByHarm(std::vector<Finding>& findings) {
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    return std::tuple(severity(finding), finding.variable, finding.accesses[0].place(),
                      finding.accesses[1].place());
  });
}

} // namespace lockgap
