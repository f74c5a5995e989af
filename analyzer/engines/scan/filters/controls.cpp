#include "analyzer/engines/scan/filters/controls.h"

namespace lockgap::scan {
namespace {

using knowledge::Activities;
using knowledge::Table;
namespace activity = knowledge::activity;

/// Further down, nearly every function of a large driver leads to a reset on some path.
constexpr unsigned callsFollowed = 2;

} // namespace

void Control::add(const Control& later) {
  drains = (drains & ~later.starts) | later.drains;
  starts = (starts & ~later.drains) | later.starts;
  registers |= later.registers;
  submits |= later.submits;
}

Control Controls::ofKernel(const Function& caller, Index step) const {
  const Step& call = caller.steps[step];
  const auto is = [&](knowledge::Names Table::* list) { return program_.isAmong(list, call.name); };
  Control control{.submits = is(&Table::submittingFunctions)};
  if (const knowledge::Transition* change = program_.transitionAt(caller, step)) {
    control.drains = change->stops & ~activity::transmit;
    control.starts = change->starts;
    control.registers = change->starts & ~activity::background;
  }
  // The phase tells one work item or timer from another.
  for (const summary::Argument& argument : argumentsOf(caller, call)) {
    const Activities item = argument.isFunction ? 0 : program_.kindOfItem(argument.name);
    control.drains &= ~item;
    control.starts &= ~item;
  }
  if (is(&Table::flushingFunctions))
    control.drains |= activity::work;
  if (is(&Table::cancellingFunctions) || is(&Table::waitsForInterrupts))
    control.drains |= activity::interrupt;
  if (is(&Table::waitsForCallbacks))
    control.drains |= activity::all & ~activity::background;
  return control;
}

Control Controls::at(const Function& function, Index step, unsigned depth) const {
  if (!function.steps[step].isCall())
    return {};
  const std::span<const FunctionId> targets = program_.targetsOf(function, step);
  if (targets.empty())
    return ofKernel(function, step);
  return targets.size() == 1 && depth != 0 ? of(program_.function(targets.front()), depth - 1)
                                           : Control();
}

Control Controls::of(const Function& function, unsigned depth) const {
  const auto [known, isNew] = wholes_.try_emplace({&function, depth});
  for (Index step = 0; isNew && step < function.steps.size(); ++step)
    known->second.add(at(function, step, depth));
  return known->second;
}

void Controls::addAround(const Function& function, Index step, Control& before,
                         Control& after) const {
  const auto [known, isNew] = steps_.try_emplace(&function);
  for (Index each = 0; isNew && each < function.steps.size(); ++each) {
    if (const Control control = at(function, each, callsFollowed); control != Control())
      known->second.emplace_back(each, control);
  }
  const ControlFlow& flow = flows_.of(function);
  for (const auto& [each, control] : known->second) {
    Control& side = each < step ? before : after;
    Control both = side;
    // That it has yet to stop something holds, whatever it does then.
    both.add({control.drains, each < step ? control.starts : Activities(), control.registers,
              control.submits});
    if (both != side && flow.precedes(std::min(each, step), std::max(each, step)))
      side = both;
  }
}

} // namespace lockgap::scan
