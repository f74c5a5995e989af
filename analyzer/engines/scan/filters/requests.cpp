#include "analyzer/engines/scan/filters/requests.h"

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/engines/scan/step_walk.h"

namespace lockgap::scan {

Requests::Handling Requests::handlingAt(const Function& function, Index step) const {
  const Step& here = function.steps[step];
  // wait_event() does not call schedule() if its condition holds already.
  if (here.isAccess())
    return {.waits = program_.traitsOf(here).has(Trait::Awaited)};
  if (here.kind != Step::Kind::Call)
    return {};
  const knowledge::Table& names = knowledge::table();
  const std::string& name = program_.text(here.name);
  const Handling own{knowledge::matchesAny(names.submittingFunctions, name),
                     knowledge::matchesAny(names.waitsForBackground, name),
                     knowledge::matchesAny(names.cancellingFunctions, name)};
  const FunctionId callee = program_.find(function.unit, here.name);
  return own.submits || own.waits || own.cancels || callee == noFunction ? own : handlingIn(callee);
}

Requests::Handling Requests::handlingIn(FunctionId id) const {
  // A recursive call finds what is known so far.
  const auto [known, isNew] = handlings_.try_emplace(id);
  const Function& function = program_.function(id);
  for (Index step = 0; isNew && step < function.steps.size(); ++step) {
    const Handling one = handlingAt(function, step);
    known->second.submits |= one.submits;
    known->second.waits |= one.waits;
    known->second.cancels |= one.cancels;
  }
  return known->second;
}

bool Requests::areIdleAt(const Use& use) const {
  const Function& function = program_.function(use.function);
  std::vector<Handling> steps;
  steps.reserve(function.steps.size());
  for (Index step = 0; step < function.steps.size(); ++step)
    steps.push_back(handlingAt(function, step));
  const Index here = use.touch->step;
  const auto submits = [&](Index step) { return steps[step].submits; };
  const auto takesBack = [&](Index step) { return steps[step].waits || steps[step].cancels; };

  const std::vector<bool> follows = reachedFrom(function, here + 1, takesBack);
  bool goesOnToSubmit = false;
  for (Index step = 0; step < steps.size(); ++step) {
    goesOnToSubmit |= submits(step) && follows[step];
    if (!submits(step) || takesBack(step))
      continue;
    PathFacts succeeded;
    succeeded.set(function.steps[step].value, Known::exactly(0));
    if (reachedFrom(function, step + 1, takesBack, succeeded)[here])
      return false;
  }
  return goesOnToSubmit || !reachedFrom(function, 0, [&](Index step) {
           return submits(step) || steps[step].cancels;
         })[here];
}

bool Requests::isAwaited(const Function& function, Index submit, Text lock) const {
  const std::vector<bool> isInSection = reachedFrom(function, submit + 1, [&](Index step) {
    return function.steps[step].kind == Step::Kind::Unlock && function.steps[step].name == lock;
  });
  for (Index step = 0; step < isInSection.size(); ++step) {
    if (isInSection[step] && handlingAt(function, step).waits)
      return true;
  }
  return false;
}

bool Requests::areAwaitedUnder(Text lock) const {
  const auto [known, isNew] = awaitedUnder_.try_emplace(lock);
  for (NodeId id = 0; isNew && !known->second && id < contexts_.nodes().size(); ++id) {
    const Function& function = contexts_.functionOf(id);
    known->second = std::ranges::any_of(contexts_.node(id).sections, [&](const Section& section) {
      return section.lock == 0 && contexts_.locksets().find(section.held, lock) != nullptr &&
             handlingAt(function, section.step).submits && isAwaited(function, section.step, lock);
    });
  }
  return known->second;
}

} // namespace lockgap::scan
