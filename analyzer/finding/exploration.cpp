#include "analyzer/finding/exploration.h"

#include "analyzer/support/fingerprint.h"

#include <fmt/core.h>

namespace lockgap {
namespace {

constexpr size_t idDigits = 16;

std::string offsetOf(const CodePlace& place) {
  return fmt::format("{}+{:#x}", place.module, place.offset);
}

/// The leading digits of the hash depend little on the last bytes, so the text goes in twice.
std::string idOf(const std::string& text) {
  return Fingerprint().add(text).add(text).hex().substr(0, idDigits);
}

} // namespace

std::string CodePlace::text() const {
  if (module.empty())
    return {};
  const std::string where =
      line == 0 ? offsetOf(*this)
                : fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
  return function.empty() ? where : function + " " + where;
}

std::string Failure::id() const {
  // An assertion's message has its line before its condition.
  const size_t condition = message.find("assertion `");
  return idOf(fmt::format(
      "{} {} {}", nameOf(kind), place.function.empty() ? offsetOf(place) : place.function,
      kind == Kind::Assertion && condition != std::string::npos ? message.substr(condition) : ""));
}

std::string AccessPair::id() const {
  return idOf(offsetOf(sides[0].place) + " " + offsetOf(sides[1].place));
}

std::string_view nameOf(Failure::Kind kind) {
  constexpr std::array<std::string_view, 3> names{"assertion", "crash", "deadlock"};
  return names.at(static_cast<size_t>(kind));
}

} // namespace lockgap
