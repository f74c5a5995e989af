#include "analyzer/report/interleaving.h"

#include "analyzer/base/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace lockgap {
namespace {

constexpr size_t narrowestColumn = 24;
constexpr size_t framesShown = 4;

/// The calls and the locks that lead to the access, which is the last line.
std::vector<std::string> stepsTo(const Access& access) {
  std::vector<std::string> steps;
  std::string indent;
  const auto addLocks = [&](auto isWanted, const char* verb) {
    for (const HeldLock& lock : std::views::reverse(access.locks)) {
      if (isWanted(lock))
        steps.push_back(fmt::format("{}{} {}", indent, verb, lock.name));
    }
  };
  const std::vector<Frame> frames(
      access.callPath.begin(), access.callPath.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                             access.callPath.size(), framesShown)));
  addLocks(
      [&](const HeldLock& lock) {
        return !lock.takenAt ||
               std::ranges::count(frames, lock.takenAt->function, &Frame::function) == 0;
      },
      "holds");
  for (const Frame& frame : std::views::reverse(frames)) {
    steps.push_back(indent + frame.function + "()");
    indent += ' ';
    addLocks(
        [&](const HeldLock& lock) {
          return lock.takenAt && lock.takenAt->function == frame.function;
        },
        "locks");
  }
  steps.push_back(
      fmt::format("{}{} {}", indent, access.isWrite ? "writes" : "reads", access.field));
  std::ranges::transform(steps, steps.begin(), printable);
  return steps;
}

} // namespace

std::vector<std::string> interleavingOf(const Finding& finding) {
  // The harm is done when a write comes after the other side's read.
  const bool swaps = finding.accesses[0].isWrite && !finding.accesses[1].isWrite;
  const std::vector<std::string> left = stepsTo(finding.accesses.at(swaps ? 1 : 0));
  const std::vector<std::string> right = stepsTo(finding.accesses.at(swaps ? 0 : 1));
  size_t width = narrowestColumn;
  for (size_t row = 0; row + 1 < left.size(); ++row)
    width = std::max(width, left[row].size() + 2);

  std::vector<std::string> lines{fmt::format("{:{}}CPU 1", "CPU 0", width)};
  const size_t rows = std::max(left.size(), right.size()) - 1;
  for (size_t row = 0; row < rows; ++row) {
    const std::string mine = row + 1 < left.size() ? left[row] : "";
    lines.push_back(row + 1 < right.size() ? fmt::format("{:{}}{}", mine, width, right[row])
                                           : mine);
  }
  lines.push_back(left.back());
  lines.push_back(std::string(width, ' ') + right.back());
  return lines;
}

} // namespace lockgap
