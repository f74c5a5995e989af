#include "analyzer/engines/scan/filters/sides.h"

namespace lockgap::scan {
namespace {

using knowledge::Table;

/// A function that stores so many fields of one object is making it ready for a new use.
constexpr size_t fieldsOfFilling = 4;

} // namespace

const Sides::Handling& Sides::handlingOf(const Function& function, Index object) const {
  // A recursive call finds what is known so far.
  const auto [known, isNew] = handlings_.try_emplace({&function, object});
  Handling& handling = known->second;
  for (const Index index : isNew ? flows_.of(function).usersOf(object) : std::span<const Index>()) {
    const Step& step = function.steps[index];
    if (step.isCall())
      addCall(function, index, object, handling);
    else if (step.kind != Step::Kind::Write)
      continue;
    else if (program_.isAmong(&Table::unlinkingFunctions, step.helper))
      handling.unlinks.push_back(index);
    else if (program_.isAmong(&Table::linkingFunctions, step.helper))
      handling.links.push_back(index);
    else if (!program_.traitsOf(step).has(Trait::Marked))
      handling.stored.insert(step.name);
  }
  return handling;
}

void Sides::addCall(const Function& function, Index step, Index object, Handling& handling) const {
  const Step& call = function.steps[step];
  const std::span<const FunctionId> targets = program_.targetsOf(function, step);
  if (program_.isAmong(&Table::freeingFunctions, call.name))
    handling.frees.push_back(step);
  // Dropping a reference frees nothing while others have theirs.
  if (targets.size() != 1 || program_.isAmong(&Table::releasingFunctions, call.helper))
    return;
  const Function& callee = program_.function(targets.front());
  const auto arguments = argumentsOf(function, call);
  for (Index inner = 0; inner < callee.objects.size(); ++inner) {
    const summary::Object& parameter = callee.objects[inner];
    if (parameter.kind != summary::Object::Kind::Parameter ||
        parameter.origin >= arguments.size() || arguments[parameter.origin].object != object)
      continue;
    const Handling& there = handlingOf(callee, inner);
    for (const auto list : {&Handling::frees, &Handling::unlinks, &Handling::links}) {
      if (!(there.*list).empty())
        (handling.*list).push_back(step);
    }
  }
}

void Sides::noteHandling(Side& side) const {
  for (const Route::Stop& stop : side.route.stops) {
    if (stop.distance > 1)
      break;
    const Handling& handling = handlingOf(*stop.function, stop.object);
    const ControlFlow& flow = flows_.of(*stop.function);
    const auto comesAfter = [&](Index step) {
      return stop.step && flow.precedes(*stop.step, step);
    };
    const auto comesBefore = [&](Index step) {
      return !stop.step || flow.precedes(step, *stop.step);
    };
    (stop.distance == 0 ? side.freesObject : side.freesHolder) |=
        std::ranges::any_of(handling.frees, comesAfter);
    if (stop.distance != 0)
      continue;
    side.hasUnlinked |= std::ranges::any_of(handling.unlinks, comesBefore);
    side.linksLater |= std::ranges::any_of(handling.links, comesAfter);
    side.fillsObject |= &stop == side.route.stops.data() && side.use.isPlainStore() &&
                        handling.stored.size() >= fieldsOfFilling;
  }
}

void Sides::noteCalls(Side& side) const {
  for (size_t at = 0; at + 1 < side.path.size(); ++at) {
    const Function& caller = contexts_.functionOf(side.path[at].first);
    const Step& call = caller.steps[side.path[at].second];
    side.hasLastReference |= program_.isAmong(&Table::releasingFunctions, call.helper);
    if (call.kind != Step::Kind::IndirectCall || call.name == 0)
      continue;
    const FunctionId callee = contexts_.node(side.path[at + 1].first).context->function;
    if (const Text table = program_.holderOf(callee))
      side.tables[program_.ownerOf(call.name)] = table;
    else
      side.hasOpenCall |= program_.targetsOf(caller, side.path[at].second).size() > 1 &&
                          contexts_.hasSeveralEntries(callee);
  }
}

Side Sides::along(const Use& use, Path path) const {
  Side side{use, std::move(path)};
  side.entry = &contexts_.entryOf(side.path.front().first);
  side.route = routeAlong(contexts_, flows_, side.path);
  side.gates = gates_.along(side.path);
  for (const auto& [node, step] : side.path)
    controls_.addAround(contexts_.functionOf(node), step, side.before, side.after);
  side.hasLastReference = std::ranges::any_of(side.gates, [&](const Gate& gate) {
    return program_.isAmong(&Table::releasingFunctions, gate.read->helper);
  });
  side.isInitialising = std::ranges::any_of(contexts_.locksets()[use.touch->locks], [&](auto hold) {
    const std::string_view owner = program_.ownerOf(hold.lock);
    return hold.mode == Hold::Mode::Initialising &&
           (owner == program_.ownerOf(use.touch->field) ||
            std::ranges::any_of(side.route.members(), [&](const Route::Link& member) {
              return owner == program_.ownerOf(member.name);
            }));
  });
  noteHandling(side);
  noteCalls(side);
  return side;
}

} // namespace lockgap::scan
