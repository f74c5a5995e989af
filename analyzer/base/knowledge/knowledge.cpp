#include "analyzer/base/knowledge/knowledge.h"

#include "analyzer/base/knowledge/rules.h"

#include <algorithm>
#include <fnmatch.h>
#include <utility>

namespace lockgap::knowledge {
namespace {

Table assemble() {
  Table rules;
  addLockRules(rules);
  addOrderingRules(rules);
  addMemoryRules(rules);
  addNetRules(rules);
  addSoundRules(rules);
  addMediaRules(rules);
  addLifeCycleRules(rules);
  // Last, because it has the widest patterns.
  addDriverModelRules(rules);
  return rules;
}

template <typename Rule>
const Rule* firstMatch(const std::vector<Rule>& rules, Names Rule::* names, std::string_view name) {
  const auto rule = std::ranges::find_if(
      rules, [&](const Rule& candidate) { return matchesAny(candidate.*names, name); });
  return rule == rules.end() ? nullptr : &*rule;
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
  static const Table rules = assemble();
  return rules;
}

bool matches(const std::string& pattern, std::string_view name) {
  // Each call in a driver is held against hundreds of patterns, and nearly all fail at once.
  return name.starts_with(std::string_view(pattern).substr(0, pattern.find_first_of("*?[\\"))) &&
         fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
}

bool matchesAny(const Names& patterns, std::string_view name) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return matches(pattern, name); });
}

const CallRule* findCall(std::string_view function) {
  return firstMatch(table().calls, &CallRule::functions, function);
}

const CallbackRule* findCallback(std::string_view callback) {
  return firstMatch(table().callbacks, &CallbackRule::callbacks, callback);
}

const ActivityRule* findActivity(std::string_view callback) {
  return firstMatch(table().activities, &ActivityRule::callbacks, callback);
}

const TransitionRule* findTransition(std::string_view function, bool onRemoval) {
  const auto rule = std::ranges::find_if(table().transitions, [&](const TransitionRule& candidate) {
    return (onRemoval || !candidate.onlyOnRemoval) && matchesAny(candidate.functions, function);
  });
  return rule == table().transitions.end() ? nullptr : &*rule;
}

TypeKind kindOfType(std::string_view name) {
  for (const auto& [kind, names] : table().types) {
    if (matchesAny(names, name))
      return kind;
  }
  return TypeKind::Ordinary;
}

} // namespace lockgap::knowledge
