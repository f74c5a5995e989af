#include "analyzer/base/finding/exploration.h"

#include "analyzer/base/support/fingerprint.h"

#include <fmt/core.h>

#include <set>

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

template <typename Item> void addNew(std::vector<Item>& items, std::vector<Item> more) {
  std::set<std::string> known;
  for (const Item& item : items)
    known.insert(item.id());
  for (Item& item : more) {
    if (!known.contains(item.id()))
      items.push_back(std::move(item));
  }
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

std::string InterleavingStep::text() const {
  std::string cell = action + (variable.empty() ? "" : " " + variable);
  if (!value.empty())
    cell += (action == "atomic" ? ": " : " = ") + value;
  if (isDelayed)
    cell += action == "flush" ? " (late)" : " (delayed)";
  return cell;
}

std::string AccessPair::Side::text() const {
  return fmt::format("{} of {} at {}", isWrite ? "write" : "read", variable, place.text());
}

std::string Failure::id() const {
  if (kind == Kind::ExitStatus)
    return idOf(message.substr(0, message.find(',')));
  // An assertion's message has its line before its condition.
  const size_t condition = message.find("assertion `");
  return idOf(fmt::format(
      "{} {} {}", nameOf(kind), place.symbol.empty() ? offsetOf(place) : place.symbol,
      kind == Kind::Assertion && condition != std::string::npos ? message.substr(condition) : ""));
}

std::string AccessPair::id() const {
  return idOf(offsetOf(sides[0].place) + " " + offsetOf(sides[1].place));
}

void Exploration::merge(Exploration other) {
  if (model.find(other.model) == std::string::npos)
    model += (model.empty() ? "" : ", ") + other.model;
  addNew(failures, std::move(other.failures));
  addNew(races, std::move(other.races));
  addNew(reorderable, std::move(other.reorderable));
  racesAreFindings |= other.racesAreFindings;
}

std::string_view nameOf(Failure::Kind kind) {
  constexpr std::array<std::string_view, 4> names{"assertion", "crash", "deadlock", "exit-status"};
  return names.at(static_cast<size_t>(kind));
}

} // namespace lockgap
