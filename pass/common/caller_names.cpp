#include "pass/common/caller_names.h"

#include <llvm/Analysis/ValueTracking.h>

namespace lockgap::pass {
using namespace llvm;
namespace {

/// Whether `instruction` is the call that `name` was noted for, or was inlined through it.
bool wasPassedAt(const Marker& name, const Instruction& instruction) {
  const DILocation* call = name.call->getDebugLoc();
  return call != nullptr && anyFrame(instruction, [&](const DILocation& frame) {
           return frame.getLine() == call->getLine() && frame.getColumn() == call->getColumn() &&
                  frame.getScope() == call->getScope();
         });
}

} // namespace

CallerNames::CallerNames(const std::vector<Marker>& markers) {
  for (const Marker& marker : markers) {
    if (marker.note.kind == Note::Kind::Name)
      names_.emplace_back(placeOf(marker), marker);
  }
}

void CallerNames::sharpen(Marker& marker) const {
  Note& note = marker.note;
  if (!note.field.isVague || (note.kind != Note::Kind::Access && !marker.is(knowledge::Verb::Lock)))
    return;

  const Place place = placeOf(marker);
  const Field* covering = nullptr;
  const Field* passed = nullptr;
  for (const auto& [start, name] : names_) {
    const Field& field = name.note.field;
    const auto size = static_cast<std::int64_t>(std::max<std::uint64_t>(field.sizeInBytes, 1));
    if (start.base == place.base && place.offset >= start.offset &&
        place.offset < start.offset + size &&
        (covering == nullptr || field.sizeInBytes < covering->sizeInBytes))
      covering = &field;
    // The last match wins, since list functions take the list's head last.
    if (wasPassedAt(name, *marker.call))
      passed = &field;
  }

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
  for (const Use& argument : call.args()) {
    if (!argument->getType()->isPointerTy() || argument->getType()->getPointerAddressSpace() != 0)
      continue;
    const Place place = placeOf(*argument, call.getDataLayout());
    const auto name = find_if(names_, [&](const auto& candidate) {
      return candidate.first == place && wasPassedAt(candidate.second, call);
    });
    if (name != names_.end())
      named.argumentNames[argument.getOperandNo()] = name->second.note.field.name();
    else if (const auto* parameter = dyn_cast<Argument>(argument))
      named.argumentNames[argument.getOperandNo()] = "#" + std::to_string(parameter->getArgNo());
  }
  return named;
}

} // namespace lockgap::pass
