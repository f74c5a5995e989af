#include "analyzer/engines/scan/filters/back_ends.h"

#include <algorithm>

namespace lockgap::scan {
namespace {

template <typename Predicate>
const Step* lastReadBefore(const Function& function, size_t step, Predicate isWanted) {
  while (step-- > 0) {
    const Step& read = function.steps[step];
    if (read.kind == Step::Kind::Read && isWanted(read))
      return &read;
  }
  return nullptr;
}

} // namespace

BackEnds::BackEnds(const Program& program) : program_(program) {
  for (const Function& function : program.functions()) {
    for (size_t step = 0; step < function.steps.size(); ++step) {
      if (function.steps[step].kind == Step::Kind::IndirectCall &&
          !program.declarationOf(function.steps[step].name).empty())
        noteCall(function, step);
    }
  }
}

void BackEnds::noteCall(const Function& caller, size_t step) {
  const Text slot = caller.steps[step].name;
  const auto [operation, isNew] = operations_.try_emplace(slot);
  operation->second.calledBy.insert(caller.unit);
  if (isNew) {
    for (const FunctionId function : program_.functionsIn(slot, caller.unit))
      operation->second.offeredBy.insert(program_.function(function).unit);
  }
  slots_[program_.ownerOf(slot)].insert(slot);

  // As in device->ops->start(device).
  const Step* load = lastReadBefore(caller, step, [&](const Step& s) { return s.name == slot; });
  if (load == nullptr || caller.objects[load->object].kind != summary::Object::Kind::Pointee)
    return;
  const Step* table = lastReadBefore(caller, load - caller.steps.data(), [&](const Step& s) {
    return s.object == caller.objects[load->object].origin;
  });
  if (table != nullptr && !table->has(Step::ListLink) &&
      !program_.traitsOf(*table).has(Trait::AnyElement))
    slots_[program_.ownerOf(table->name)].insert(slot);
}

bool BackEnds::areRivals(const Use& first, const Use& second) const {
  const Index here = program_.function(first.function).unit;
  const Index there = program_.function(second.function).unit;
  const auto slots = slots_.find(program_.ownerOf(first.touch->field));
  return here != there && slots != slots_.end() &&
         std::ranges::any_of(slots->second, [&](Text slot) {
           const Operation& operation = operations_.at(slot);
           return operation.hasBackEnd(here) && operation.hasBackEnd(there);
         });
}

} // namespace lockgap::scan
