#include "analyzer/report/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace lockgap {

std::string printable(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::iscntrl(c) != 0 && c != '\n'; }, '?');
  // Terminals also obey U+0080 to U+009F.
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    if (text[at] == '\xc2' && (static_cast<unsigned char>(text[at + 1]) & 0xe0U) == 0x80U)
      text.replace(at, 2, "?");
  }
  return text;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string position(const Frame& frame) {
  return fmt::format("{}:{}", frame.file, frame.line);
}

std::string shortPosition(const Frame& frame) {
  return fmt::format("{}:{}", std::filesystem::path(frame.file).filename().string(), frame.line);
}

std::string_view meaningOf(Evidence evidence) {
  constexpr std::array<std::string_view, 4> meanings{
      "it breaks a rule that the source otherwise follows",
      "both ran on one object, and nothing ordered them",
      "both ran on one object, and their call paths ran at the same time",
      "one touched the bytes while the other was held still"};
  return meanings.at(static_cast<size_t>(evidence));
}

std::string headlineOf(const Finding& finding) {
  const auto& [offender, other] = finding.accesses;
  const auto verb = [](const Access& access) { return access.isWrite ? "writes" : "reads"; };
  const std::string lock = lockLackedBy(finding);
  return fmt::format("{}() {} {}{}, while {}() {} it{}.", offender.place().function, verb(offender),
                     finding.variable, lock.empty() ? "" : " without " + lock,
                     other.place().function, verb(other), lock.empty() ? "" : " under that lock");
}

std::string lockLackedBy(const Finding& finding) {
  return finding.accesses[0].holds(finding.missingLock) ? "" : finding.missingLock;
}

std::vector<std::string> remarksOn(const Finding& finding) {
  std::vector<std::string> remarks;
  if (finding.codeRan)
    remarks.emplace_back(*finding.codeRan ? "the offending function ran, but the race did not show"
                                          : "the offending function never ran");
  if (finding.rule && !finding.rule->weakBecause.empty())
    remarks.push_back(finding.rule->weakBecause);
  if (!finding.explanation.empty())
    remarks.push_back(finding.explanation);
  return remarks;
}

std::string describe(const HeldLock& lock) {
  return fmt::format("{}{}, taken {}", lock.name, lock.isShared ? " for reading" : "",
                     lock.takenAt ? fmt::format("in {} at {}", lock.takenAt->function,
                                                shortPosition(*lock.takenAt))
                                  : "by the core");
}

} // namespace lockgap
