#include "analyzer/base/knowledge/knowledge.h"

#include <algorithm>
#include <fnmatch.h>
#include <utility>

namespace lockgap::knowledge {
namespace {

constexpr std::string_view wildcardMarks = "*?[\\";

Table& tableInUse() {
  static Table rules;
  return rules;
}

} // namespace

template <typename Rule> std::string Rules<Rule>::add(Rule rule, const Names& names, bool isUsers) {
  const Rule* added = &rules_.emplace_back(std::move(rule));
  for (const std::string& name : names) {
    if (!hasWildcard(name)) {
      const Entry entry{name, added, {isUsers, SIZE_MAX}};
      Entry& old = exact_[name];
      if (old.rank == entry.rank)
        return name;
      if (old.rank < entry.rank)
        old = entry;
      continue;
    }
    const Entry entry{name, added, {isUsers, name.size() - std::ranges::count(name, '*')}};
    const auto equals =
        std::ranges::equal_range(wildcards_, entry.rank, std::greater(), &Entry::rank);
    if (std::ranges::find(equals, name, &Entry::pattern) != equals.end())
      return name;
    wildcards_.insert(equals.end(), entry);
  }
  return {};
}

template <typename Rule> const Rule* Rules<Rule>::find(std::string_view name) const {
  const auto exact = exact_.find(name);
  for (const Entry& wildcard : wildcards_) {
    if (exact != exact_.end() && exact->second.rank > wildcard.rank)
      break;
    if (matches(wildcard.pattern, name))
      return wildcard.rule;
  }
  return exact == exact_.end() ? nullptr : exact->second.rule;
}

template class Rules<CallRule>;
template class Rules<CallbackRule>;
template class Rules<FaultRule>;

void use(Table rules) {
  tableInUse() = std::move(rules);
}

const Table& table() {
  return tableInUse();
}

bool hasWildcard(std::string_view pattern) {
  return pattern.find_first_of(wildcardMarks) != std::string_view::npos;
}

bool matches(const std::string& pattern, std::string_view name) {
  // Each call in a driver is held against many patterns, and nearly all fail at once.
  const auto [wanted, found] = std::ranges::mismatch(pattern, name);
  if (wanted == pattern.end())
    return found == name.end();
  return wildcardMarks.find(*wanted) != std::string_view::npos &&
         fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
}

bool matchesAny(const Names& patterns, std::string_view name) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return matches(pattern, name); });
}

const CallRule* findCall(std::string_view function) {
  return table().calls.find(function);
}

const CallbackRule* findCallback(std::string_view callback) {
  return table().callbacks.find(callback);
}

TypeKind kindOfType(std::string_view name) {
  for (const auto& [kind, names] : {std::pair{TypeKind::Lock, &Table::lockTypes},
                                    {TypeKind::Embedded, &Table::embeddedTypes},
                                    {TypeKind::Unshared, &Table::unsharedTypes},
                                    {TypeKind::Statistics, &Table::statisticsTypes}}) {
    if (matchesAny(table().*names, name))
      return kind;
  }
  return TypeKind::Ordinary;
}

} // namespace lockgap::knowledge
