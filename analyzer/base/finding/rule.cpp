#include "analyzer/base/finding/rule.h"

#include <fmt/core.h>

#include <array>

namespace lockgap {

std::string Rule::evidence() const {
  return fmt::format("locked in {} of {} calling context{}{}{}", lockedContexts, contexts,
                     contexts == 1 ? "" : "s",
                     statedBy.empty() ? "" : ", and stated by " + statedBy,
                     isSeeded ? ", and seen to race without it" : "");
}

std::string_view nameOf(LockPlace place) {
  constexpr std::array<std::string_view, 4> names{"same-object", "linked-object", "other-object",
                                                  "global"};
  return names.at(static_cast<size_t>(place));
}

} // namespace lockgap
