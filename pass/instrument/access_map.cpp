#include "pass/instrument/access_map.h"

#include <llvm/IR/IntrinsicInst.h>

namespace lockgap::pass {
using namespace llvm;

AccessMap::AccessMap(const std::vector<Marker>& markers) {
  for (const auto& [index, marker] : enumerate(markers)) {
    if (marker.note.kind == Note::Kind::Access)
      accesses_[marker.call] = index;
    // A flag only adds ordering, within a critical section.
    if (marker.note.kind == Note::Kind::Access || marker.note.effect.touchesFlag())
      harmless_.insert(marker.call);
  }
}

std::optional<size_t> AccessMap::accessAt(const Instruction& instruction) const {
  const auto found = accesses_.find(&instruction);
  return found == accesses_.end() ? std::nullopt : std::optional(found->second);
}

bool AccessMap::separates(const Instruction& instruction) const {
  return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) &&
         !harmless_.contains(&instruction);
}

} // namespace lockgap::pass
