#include "analyzer/engines/fuzz/input/mutation.h"

#include <algorithm>

namespace lockgap::fuzz {

Action faultAt(const std::string& point, std::uint64_t after) {
  return {.verb = Verb::Fail, .task = 0, .text = point, .number = after};
}

unsigned Composer::anyTask() {
  return 1 + random_.lowBelow(protocol::taskCount - 1);
}

void Composer::append(Program& program, unsigned task) {
  const unsigned handle = random_.percent(15) ? 1 : 0;
  for (Action& action : repertoire_.draw(program.empty() ? nullptr : &random_.among(program))) {
    // They run one at a time, and most take a second.
    if (action.verb == Verb::Script &&
        std::ranges::count(program, Verb::Script, &Action::verb) != 0)
      action = {.verb = Verb::Pause, .number = 1};
    action.task = task;
    action.handle = action.verb < Verb::Show ? handle : 0;
    program.push_back(std::move(action));
  }
}

Program Composer::fresh() {
  Program program;
  const std::uint64_t length = 2 + random_.below(10);
  const std::uint64_t preparation = random_.lowBelow(length);
  while (program.size() < length)
    append(program, program.size() < preparation ? 0 : 1 + random_.below(protocol::taskCount - 1));
  if (!inputs_.faultPoints.empty() && random_.percent(25)) {
    const auto point = static_cast<std::ptrdiff_t>(random_.below(inputs_.faultPoints.size()));
    program.push_back(
        faultAt(std::next(inputs_.faultPoints.begin(), point)->second, random_.lowBelow(3)));
  }
  return program;
}

void Composer::mutateOnce(Program& program, const Program& other) {
  const size_t chosen = random_.below(program.size());
  const Action action = program[chosen];
  const unsigned roll = random_.below(100);
  if (roll < 30) {
    repertoire_.vary(program[chosen]);
  } else if (roll < 55) {
    // On the same task, so that they find the state that it has made.
    for (std::uint64_t count = 1 + random_.below(4); count > 0; --count)
      append(program, program.back().verb == Verb::Fail ? 1 : program.back().task);
  } else if (roll < 65) {
    Program before;
    append(before, 0);
    program = inSequence(before, program);
  } else if (roll < 77) {
    for (std::uint64_t count = 1 + random_.below(3); count > 0; --count)
      append(program, 1 + anyTask() % (protocol::taskCount - 1));
  } else if (roll < 83) {
    program = random_.percent(50) ? inSequence(program, other) : inSequence(other, program);
  } else if (roll < 89) {
    program = inParallel(program, other);
  } else if (roll < 97 && action.verb != Verb::Fail) {
    Action copy = action;
    copy.task = random_.percent(60) ? action.task : anyTask();
    if (action.verb < Verb::Show && random_.percent(20))
      copy.handle = random_.below(protocol::mostHandles);
    if (random_.percent(60))
      repertoire_.vary(copy);
    // Some things happen only the fifth time.
    program.insert(program.end(),
                   action.verb <= Verb::Store && random_.percent(30) ? 2 + random_.below(7) : 1,
                   copy);
  } else if (program.size() > 1) {
    program.erase(program.begin() + static_cast<std::ptrdiff_t>(chosen));
  }
}

Program Composer::mutated(Program program, const Program& other) {
  do
    mutateOnce(program, other);
  while (random_.percent(55));
  return withinLimits(std::move(program));
}

} // namespace lockgap::fuzz
