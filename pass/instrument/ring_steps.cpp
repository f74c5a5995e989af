#include "pass/instrument/ring_steps.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Dominators.h>

namespace lockgap::pass {
using namespace llvm;
using knowledge::Verb;
namespace {

bool isBarrier(const Marker& marker, Verb direction) {
  const knowledge::Object& object = marker.note.effect.object;
  return marker.is(direction) && object.root == knowledge::Object::Root::Key &&
         object.number == LOCKGAP_KEY_FENCE;
}

bool isAccess(const Marker& marker, bool writes) {
  return marker.note.kind == Note::Kind::Access &&
         ((marker.note.flags & LOCKGAP_SITE_WRITE) != 0) == writes;
}

bool asksBefore(const Marker& read, const Marker& barrier, const DominatorTree& dominators) {
  return isAccess(read, false) && read.note.steers &&
         !dominators.dominates(barrier.call, read.call) &&
         isPotentiallyReachable(read.call, barrier.call, nullptr, &dominators);
}

} // namespace

void markRingSteps(Function& function, std::vector<Marker>& markers) {
  const DominatorTree dominators(function);
  for (auto barrier = markers.begin(); barrier != markers.end(); ++barrier) {
    if (isBarrier(*barrier, Verb::Release)) {
      const auto write = std::find_if(barrier, markers.end(),
                                      [](const Marker& marker) { return isAccess(marker, true); });
      if (write != markers.end() && write->call->getParent() == barrier->call->getParent())
        write->note.traits.add(Trait::PassesRingEntry);
    } else if (isBarrier(*barrier, Verb::Acquire)) {
      for (Marker& read : markers) {
        if (asksBefore(read, *barrier, dominators))
          read.note.traits.add(Trait::PassesRingEntry);
      }
    }
  }
}

} // namespace lockgap::pass
