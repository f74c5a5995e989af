#include "analyzer/base/finding/finding.h"

#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/text.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

namespace lockgap {
namespace {

/// A sort key that puts the most harmful finding first.
auto urgency(const Finding& finding) {
  constexpr int harmless = 100;
  const int harm = finding.harm.empty() ? harmless : static_cast<int>(finding.harm.front());
  // A lock that the driver takes itself shows what its authors meant to protect.
  const auto isDrivers = [](const HeldLock& lock) { return lock.takenAt.has_value(); };
  return std::tuple(finding.hidden >= Hidden::Refuted, finding.hidden != Hidden::No,
                    finding.severity, harm,
                    std::ranges::none_of(finding.accesses[1].locks, isDrivers),
                    -static_cast<int>(finding.evidence));
}

} // namespace

void Access::quote(const std::vector<std::string>& lines) {
  constexpr unsigned around = 6;
  constexpr unsigned furthestLock = 40;
  const unsigned line = place().line;
  sourceLine = quotedLine(lines, line);
  if (line == 0 || line > lines.size())
    return;
  unsigned above = around;
  for (const HeldLock& lock : locks) {
    if (lock.takenAt && lock.takenAt->file == place().file &&
        lock.takenAt->function == place().function && line - lock.takenAt->line < furthestLock)
      above = std::max(above, line - lock.takenAt->line + 1);
  }
  unsigned first = line;
  unsigned last = line;
  while (first > 1 && line - first < above && !lines[first - 1].starts_with('{'))
    --first;
  while (last < lines.size() && last - line < around && !lines[last - 1].starts_with('}'))
    ++last;
  excerpt = {first, {lines.begin() + first - 1, lines.begin() + last}};
}

bool Access::holds(const std::string& lock) const {
  return std::ranges::find(locks, lock, &HeldLock::name) != locks.end();
}

bool Finding::includes(const Finding& weaker) const {
  if (weaker.evidence != Evidence::Static)
    return id() == weaker.id();
  // A static finding's other side is just an example, so only its offender is compared: by file
  // too, since static functions of two files can have one name.
  const auto isOffender = [&](const Access& side) {
    const Frame& place = weaker.accesses[0].place();
    return side.place().function == place.function &&
           std::filesystem::path(side.place().file).filename() ==
               std::filesystem::path(place.file).filename() &&
           (evidence != Evidence::Static || side.place().file == place.file);
  };
  return variable == weaker.variable &&
         (isOffender(accesses[0]) || (evidence != Evidence::Static && isOffender(accesses[1]) &&
                                      !accesses[1].holds(weaker.missingLock)));
}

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
  constexpr std::array<std::string_view, 6> names{"use-after-free",    "null-dereference",
                                                  "uninitialized-use", "infinite-loop",
                                                  "unprotected-write", "inconsistency"};
  return names.at(static_cast<size_t>(harm));
}

std::string_view nameOf(Severity severity) {
  constexpr std::array<std::string_view, 3> names{"harmful", "unclear", "benign"};
  return names.at(static_cast<size_t>(severity));
}

std::string_view nameOf(Hidden hidden) {
  constexpr auto names = std::to_array<std::string_view>(
      {"",          "declared",         "statistics",      "no-lock",        "weak-rule",
       "refuted",   "unknown-callback", "incidental-lock", "same-lock-name", "ring",
       "per-cpu",   "bit-field",        "moving-node",     "unproven-free",  "hand-over",
       "same-lock", "indirect-call",    "other-instance",  "owned-object",   "state-flag",
       "set-up",    "teardown",         "suspended",       "stable-pointer"});
  static_assert(names.size() == static_cast<size_t>(lastHidden) + 1);
  return names.at(static_cast<size_t>(hidden));
}

std::string_view nameOf(Proof proof) {
  constexpr std::array<std::string_view, 4> names{"", "too-few-chances", "refuted", "witnessed"};
  return names.at(static_cast<size_t>(proof));
}

void sortByHarm(std::vector<Finding>& findings) {
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    return std::tuple_cat(urgency(finding), std::tie(finding.variable, finding.accesses[0].place(),
                                                     finding.accesses[1].place()));
  });
}

} // namespace lockgap
