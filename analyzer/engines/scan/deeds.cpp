#include "analyzer/engines/scan/deeds.h"

#include "analyzer/base/knowledge/knowledge.h"

namespace lockgap::scan {
namespace {

namespace activity = knowledge::activity;
using knowledge::matchesAny;

/// Those that a call can wait for. It stops the others with no waiting.
constexpr Activities awaitable = activity::background & ~activity::transmit;

/// __GFP_RECLAIM, which GFP_KERNEL, GFP_NOFS and GFP_NOIO have, and GFP_ATOMIC lacks half of.
constexpr std::int64_t mayReclaim = 0xc00;

bool passesBlockingFlags(const Function& caller, const Step& call) {
  return std::ranges::any_of(argumentsOf(caller, call), [&](const summary::Argument& argument) {
    const Known flags = PathFacts().evaluate(caller.values, argument.value);
    return flags.isExact() && flags.number > 0 && (flags.number & mayReclaim) == mayReclaim;
  });
}

} // namespace

void Deeds::add(const Deeds& other) {
  locks.insert(other.locks.begin(), other.locks.end());
  sleepsIn = sleepsIn != 0 ? sleepsIn : other.sleepsIn;
  waits.insert(other.waits.begin(), other.waits.end());
  unknownCalls.insert(other.unknownCalls.begin(), other.unknownCalls.end());
  pointerCalls.insert(other.pointerCalls.begin(), other.pointerCalls.end());
}

Deeds DeedFinder::ofKernel(const Function& caller, const Step& call) const {
  const knowledge::Table& names = knowledge::table();
  const std::string& name = program_.text(call.name);
  Activities awaits = 0;
  if (matchesAny(names.waitsForCallbacks, name))
    awaits = activity::all;
  else if (matchesAny(names.waitsForBackground, name))
    awaits = activity::work | activity::thread | activity::interrupt;
  else if (const knowledge::Transition* change = program_.transitionOf(call.name))
    awaits = change->stops & awaitable;

  Deeds deeds;
  if (awaits != 0)
    deeds.waits = {{awaits, &call}};
  const bool allocates = matchesAny(names.allocatingFunctions, name);
  if (allocates ? passesBlockingFlags(caller, call) : matchesAny(names.sleepingFunctions, name))
    deeds.sleepsIn = call.name;
  else if (!matchesAny(names.neverSleeping, name) && !matchesAny(names.printers, name))
    deeds.unknownCalls = {call.name};
  return deeds;
}

const Deeds& DeedFinder::at(const Function& function, const Step& step) const {
  static const Deeds none;
  if (!step.isCall() && (step.kind != Step::Kind::Lock || step.name == 0))
    return none;
  if (const FunctionId callee = program_.find(function.unit, step.name);
      step.kind == Step::Kind::Call && callee != noFunction)
    return of(callee);
  const auto [known, isNew] = ofSteps_.try_emplace(&step);
  if (isNew && step.kind == Step::Kind::Lock)
    known->second.locks = {step.name};
  else if (isNew && step.kind == Step::Kind::IndirectCall)
    known->second.pointerCalls = {step.name};
  else if (isNew)
    known->second = ofKernel(function, step);
  return known->second;
}

const Deeds& DeedFinder::of(FunctionId id) const {
  // A recursive call finds what is known so far.
  const auto [known, isNew] = known_.try_emplace(id);
  const Function& function = program_.function(id);
  for (Index step = 0; isNew && step < function.steps.size(); ++step)
    known->second.add(at(function, function.steps[step]));
  return known->second;
}

} // namespace lockgap::scan
