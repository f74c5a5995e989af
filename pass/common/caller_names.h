#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// Inside list_add(&x->node, &dev->list) the fields are just `next` and `prev`. This gives them the
/// names that the caller knew.
class CallerNames {
public:
  explicit CallerNames(const std::vector<Marker>& markers);

  /// For an access or a lock in a function that was inlined.
  void sharpen(Marker& marker) const;
  /// Lets the analyzer do the same for a function that was not.
  [[nodiscard]] Call withArgumentNames(llvm::CallBase& call) const;

private:
  std::vector<std::pair<Place, Marker>> names_;
};

} // namespace lockgap::pass
