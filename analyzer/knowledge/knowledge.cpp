#include "analyzer/knowledge/knowledge.h"

#include "analyzer/knowledge/rows.h"

#include <algorithm>
#include <utility>

namespace lockgap::knowledge {
namespace {

Table assemble() {
  Table rows;
  addLockRows(rows);
  addOrderingRows(rows);
  addMemoryRows(rows);
  addNetRows(rows);
  addSoundRows(rows);
  addMediaRows(rows);
  addLifeCycleRows(rows);
  // Last, because it has the widest patterns.
  addDriverModelRows(rows);
  return rows;
}

template <typename Row>
const Row* firstMatch(const std::vector<Row>& rows, Names Row::* names, std::string_view name) {
  const auto row = std::ranges::find_if(
      rows, [&](const Row& candidate) { return matchesAny(candidate.*names, name); });
  return row == rows.end() ? nullptr : &*row;
}

} // namespace

Effect effect(Verb verb, Object object, Object amount) {
  Effect made;
  made.verb = verb;
  made.object = std::move(object);
  made.amount = std::move(amount);
  return made;
}

Effect event(lockgap_event what, Object object) {
  Effect made = effect(Verb::Event, std::move(object));
  made.event = what;
  return made;
}

const Table& table() {
  static const Table rows = assemble();
  return rows;
}

bool matches(std::string_view pattern, std::string_view name) {
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos)
    return pattern == name;
  if (!name.starts_with(pattern.substr(0, star)))
    return false;
  for (size_t rest = star; rest <= name.size(); ++rest) {
    if (matches(pattern.substr(star + 1), name.substr(rest)))
      return true;
  }
  return false;
}

bool matchesAny(const Names& patterns, std::string_view name) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return matches(pattern, name); });
}

const CallRow* findCall(std::string_view function) {
  return firstMatch(table().calls, &CallRow::functions, function);
}

const SlotRow* findSlot(std::string_view slot) {
  return firstMatch(table().slots, &SlotRow::slots, slot);
}

const CallbackRow* findCallback(std::string_view slot) {
  return firstMatch(table().callbacks, &CallbackRow::slots, slot);
}

const TransitionRow* findTransition(std::string_view function, bool onRemoval) {
  const auto row = std::ranges::find_if(table().transitions, [&](const TransitionRow& candidate) {
    return (onRemoval || !candidate.onlyOnRemoval) && matchesAny(candidate.functions, function);
  });
  return row == table().transitions.end() ? nullptr : &*row;
}

TypeKind kindOfType(std::string_view name) {
  for (const auto& [kind, names] : table().types) {
    if (matchesAny(names, name))
      return kind;
  }
  return TypeKind::Ordinary;
}

} // namespace lockgap::knowledge
