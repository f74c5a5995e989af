#include "analyzer/engines/fuzz/action.h"

#include "runtime-kmod/fuzz/abi.h"

#include <algorithm>

namespace lockgap::fuzz {

void Action::patch(Patch added) {
  const auto end = [](const Patch& each) { return each.offset + (each.size == 0 ? 8 : each.size); };
  std::erase_if(patches, [&](const Patch& old) {
    return old.offset < end(added) && added.offset < end(old);
  });
  if (patches.size() < protocol::mostPatches && end(added) <= int{protocol::bufferBytes})
    patches.insert(std::ranges::upper_bound(patches, added.offset, {}, &Patch::offset), added);
}

Program withinLimits(Program program) {
  int faults = 0;
  std::erase_if(program, [&](const Action& action) {
    return action.verb == Verb::Fail && ++faults > LOCKGAP_MAX_FAULTS;
  });
  program.resize(std::min(program.size(), protocol::mostActions));
  return program;
}

Program inSequence(const Program& first, const Program& second) {
  Program both = first;
  std::ranges::stable_sort(both, {}, &Action::task);
  for (Action& action : both)
    action.task = 0;
  both.insert(both.end(), second.begin(), second.end());
  return withinLimits(std::move(both));
}

Program inParallel(const Program& one, const Program& other) {
  Program both;
  for (unsigned own = 1; const Program* part : {&one, &other}) {
    // Task 0 runs alone, which is right only for what prepares other actions.
    const bool prepares = std::ranges::any_of(
        *part, [](const Action& action) { return action.task != 0 && action.verb != Verb::Fail; });
    unsigned first = 0;
    for (Action action : *part) {
      if ((action.task != 0 || !prepares) && action.verb != Verb::Fail) {
        first = first == 0 ? action.task : first;
        action.task = action.task == first ? own : protocol::taskCount - 1;
      }
      if (action.task != 0 || own == 1 || std::ranges::count(one, action) == 0)
        both.push_back(std::move(action));
    }
    ++own;
  }
  return withinLimits(std::move(both));
}

Program apart(Program program) {
  for (Action& action : program)
    action.handle = action.verb < Verb::Show ? (action.handle + 2) % protocol::mostHandles : 0;
  return program;
}

Program allAtOnce(Program program) {
  unsigned free = 1;
  while (std::ranges::count(program, free, &Action::task) != 0)
    ++free;
  for (Action& action : program) {
    if (action.task == 0 && free < protocol::taskCount && action.verb != Verb::Fail &&
        (action.verb != Verb::Store || program.size() == 2))
      action.task = free;
  }
  return program;
}

} // namespace lockgap::fuzz
