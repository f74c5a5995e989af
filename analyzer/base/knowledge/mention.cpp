#include "analyzer/base/knowledge/mention.h"

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/base/support/text.h"

#include <algorithm>
#include <array>

namespace lockgap::knowledge {

bool Mention::isExpectedWith(const std::map<std::string, std::string>& config) const {
  return std::ranges::all_of(
      options, [&](const auto& option) { return config.contains(option.first) == option.second; });
}

bool Declarations::has(const Mention& mention) const {
  const std::set<std::string>* pool = &names;
  if (mention.kind == Mention::Kind::Member)
    pool = &members;
  else if (mention.kind == Mention::Kind::Header)
    pool = &headers;
  if (!hasWildcard(mention.name))
    return pool->contains(mention.name);
  return std::ranges::any_of(*pool,
                             [&](const std::string& name) { return matches(mention.name, name); });
}

void addListedDeclarations(std::string_view listing, Declarations& declarations) {
  for (const std::string& line : splitLines(listing)) {
    // The members of an anonymous struct or union are those of the struct around it.
    std::vector<std::string> scopes = split(replaceAll(line, "::", "\n"), "\n");
    std::erase_if(scopes, [](const std::string& scope) { return scope.starts_with('('); });
    if (scopes.size() == 1)
      declarations.names.insert(scopes.front());
    else if (scopes.size() > 1)
      declarations.members.insert(scopes[scopes.size() - 2] + "." + scopes.back());
  }
}

std::string describeMisfit(const Mention& mention) {
  constexpr std::array<const char*, 5> kinds{"no function or global ", "no type ", "no member ",
                                             "no header ", "the source has no "};
  return kinds.at(static_cast<size_t>(mention.kind)) + mention.name;
}

} // namespace lockgap::knowledge
