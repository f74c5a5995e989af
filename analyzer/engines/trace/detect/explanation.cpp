#include "analyzer/engines/trace/detect/explanation.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockgap {
namespace {

std::string_view structOf(std::string_view name) {
  return name.substr(0, name.find('.'));
}

std::string explainSameLock(const Race& race) {
  for (const Hold& mine : race.offender->locks) {
    for (const Hold& theirs : race.other->locks) {
      if (*mine.name != *theirs.name)
        continue;
      if (!mine.isShared || !theirs.isShared)
        return fmt::format("Both sides hold a lock called {}, but not the same instance of it.",
                           *mine.name);
      // Some of the core's exclusions are modelled as read locks that no source shows. One of those
      // is mentioned only if the offender holds nothing else.
      if (!mine.isCores() || race.offender->locks.size() == 1)
        return fmt::format("Both sides hold {} only for reading, which keeps neither out.",
                           *mine.name);
    }
  }
  return {};
}

} // namespace

std::string missingLock(const Race& race, const FieldIndex& use) {
  const auto best = std::ranges::max_element(race.other->locks, {}, [&](const Hold& hold) {
    // Both may hold a lock of each file's own, and that is then the most used.
    const bool isFieldsOwn = structOf(*hold.name) == structOf(race.variable) &&
                             std::ranges::none_of(race.offender->locks, [&](const Hold& own) {
                               return *own.name == *hold.name;
                             });
    return std::tuple(!hold.isCores(), !hold.isShared,
                      isFieldsOwn && !explainSameLock(race).empty(),
                      use.sitesUnder(race.variable, *hold.name));
  });
  return best == race.other->locks.end() ? "" : *best->name;
}

std::string explain(const Race& race) {
  const Site& mine = *race.offender->site;
  const Site& theirs = *race.other->site;
  if (mine.bitCount != 0 && theirs.bitCount != 0 && mine.name != theirs.name)
    return fmt::format("The bit-fields {} and {} share a word, so a write to one can undo a write "
                       "to the other.",
                       mine.name, theirs.name);
  if (std::string sameLock = explainSameLock(race); !sameLock.empty())
    return sameLock;
  if (mine.has(Trait::Bulk) && mine.name != race.variable)
    return fmt::format("The write covers all of {}, this field included.", mine.name);
  return {};
}

} // namespace lockgap
