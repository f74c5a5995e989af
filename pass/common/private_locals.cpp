#include "pass/common/private_locals.h"

#include "pass/common/pointer_origins.h"

#include <llvm/Analysis/ValueTracking.h>

namespace lockgap::pass {
using namespace llvm;

void eraseIf(std::vector<Marker>& markers, function_ref<bool(const Marker&)> unwanted) {
  std::erase_if(markers, [&](const Marker& marker) {
    if (!unwanted(marker))
      return false;
    marker.call->eraseFromParent();
    return true;
  });
}

bool isPrivateLocal(const Marker& marker, ArrayRef<AllocaInst*> shared) {
  const Value* origin = getUnderlyingObject(marker.object(), 0);
  return marker.note.kind != Note::Kind::Effect && isa<AllocaInst>(origin) &&
         !is_contained(shared, origin);
}

bool dropPrivateLocalMarkers(Function& function, const Notebook& notebook) {
  std::vector<Marker> markers = notebook.markersOf(function);
  const size_t before = markers.size();
  const auto shared = sharedLocals(function, markers);
  eraseIf(markers, [&](const Marker& marker) { return isPrivateLocal(marker, shared); });
  return markers.size() != before;
}

} // namespace lockgap::pass
