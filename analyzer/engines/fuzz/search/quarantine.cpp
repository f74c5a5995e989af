#include "analyzer/engines/fuzz/search/quarantine.h"

#include <algorithm>

namespace lockgap::fuzz {

void Quarantine::addTo(Suspects& suspects, const Action& action) {
  const bool isNamed =
      action.verb == Verb::Step || action.verb == Verb::Script || action.verb == Verb::Fail;
  suspects.emplace(action.verb, action.file, isNamed ? action.text : "",
                   action.verb == Verb::Ioctl ? action.number : 0);
}

void Quarantine::blame(const Program& program, const Outcome& outcome) {
  // What was running is often only the victim of a setting or a fault.
  Suspects changes;
  Suspects running;
  Suspects all;
  for (size_t index = 0; const Action& action : program) {
    if (action.verb == Verb::Store || action.verb == Verb::Fail)
      addTo(changes, action);
    if (outcome.results[index++].wasRunning)
      addTo(running, action);
    addTo(all, action);
  }
  const Suspects& blamed = !changes.empty() ? changes : !running.empty() ? running : all;
  // A step does much of the work, and may have met a rare race, so it gets another chance.
  const bool hasStep = std::ranges::any_of(
      blamed, [](const auto& each) { return std::get<Verb>(each) == Verb::Step; });
  if (!blamed.empty() && (!hasStep || !warned_.insert(blamed).second))
    held_.insert(blamed);
}

bool Quarantine::holds(const Program& program) const {
  if (held_.empty())
    return false;
  Suspects all;
  for (const Action& action : program)
    addTo(all, action);
  return std::ranges::any_of(
      held_, [&](const Suspects& held) { return std::ranges::includes(all, held); });
}

} // namespace lockgap::fuzz
