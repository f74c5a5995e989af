#include "pass/common/caller_names.h"

#include <llvm/Analysis/ValueTracking.h>

namespace lockgap::pass {
using namespace llvm;

CallerNames::CallerNames(const std::vector<Marker>& markers) {
  std::set<std::tuple<const Value*, std::int64_t, std::string>> seen;
  for (const Marker& marker : markers) {
    if (marker.note.kind != Note::Kind::Name)
      continue;
    const Place place = placeOf(marker);
    if (seen.emplace(place.base, place.offset, marker.note.field.name()).second)
      byBase_.emplace(place.base, names_.size());
    if (const DILocation* call = marker.call->getDebugLoc())
      byCall_.emplace(keyOf(*call), names_.size());
    names_.emplace_back(place, marker);
  }
}

CallerNames::CallKey CallerNames::keyOf(const DILocation& call) {
  return {call.getScope(), call.getLine(), call.getColumn()};
}

std::set<size_t> CallerNames::passedAt(const Instruction& instruction) const {
  std::set<size_t> passed;
  anyFrame(instruction, [&](const DILocation& frame) {
    for (const auto& [key, index] : make_range(byCall_.equal_range(keyOf(frame))))
      passed.insert(index);
    return false;
  });
  return passed;
}

const Field* CallerNames::innermostAt(const Place& place) const {
  const Field* covering = nullptr;
  for (const auto& [base, index] : make_range(byBase_.equal_range(place.base))) {
    const auto& [start, name] = names_[index];
    const Field& field = name.note.field;
    const auto size = static_cast<std::int64_t>(std::max<std::uint64_t>(field.sizeInBytes, 1));
    if (place.offset >= start.offset && place.offset < start.offset + size &&
        (covering == nullptr || field.sizeInBytes < covering->sizeInBytes))
      covering = &field;
  }
  return covering;
}

void CallerNames::sharpen(Marker& marker) const {
  Note& note = marker.note;
  if (!note.field.isVague || (note.kind != Note::Kind::Access && !marker.is(knowledge::Verb::Lock)))
    return;

  const Place place = placeOf(marker);
  const Field* covering = innermostAt(place);
  // The last wins, since list functions take the list's head last.
  const std::set<size_t> all = passedAt(*marker.call);
  const Field* passed = all.empty() ? nullptr : &names_[*all.rbegin()].second.note.field;

  const auto* parameter = dyn_cast<Argument>(getUnderlyingObject(marker.object(), 0));
  if (covering != nullptr) {
    note.field = *covering;
  } else if (passed != nullptr && place.base != parameter) {
    // A neighbour in the list, or an element of the bitmap.
    note.field = *passed;
    note.traits.add(Trait::Nearby);
  } else if (parameter != nullptr) {
    note.parameter = parameter->getArgNo();
  }
}

Call CallerNames::withArgumentNames(CallBase& call) const {
  Call named{&call, {}};
  const std::set<size_t> passed = passedAt(call);
  for (const Use& argument : call.args()) {
    if (!argument->getType()->isPointerTy() || argument->getType()->getPointerAddressSpace() != 0)
      continue;
    const Place place = placeOf(*argument, call.getDataLayout());
    const auto name = find_if(passed, [&](size_t index) { return names_[index].first == place; });
    if (name != passed.end())
      named.argumentNames[argument.getOperandNo()] = names_[*name].second.note.field.name();
    else if (const auto* parameter = dyn_cast<Argument>(argument))
      named.argumentNames[argument.getOperandNo()] = "#" + std::to_string(parameter->getArgNo());
  }
  return named;
}

} // namespace lockgap::pass
