#pragma once

#include "pass/common/notes.h"

namespace lockgap::pass {

/// Inside list_add(&x->node, &dev->list) the fields are just `next` and `prev`. This gives them the
/// names that the caller knew.
class CallerNames {
public:
  explicit CallerNames(const std::vector<Marker>& markers);

  /// The smallest field that has that byte, of those whose address is given to any call.
  [[nodiscard]] const Field* innermostAt(const Place& place) const;
  /// For an access or a lock in a function that was inlined.
  void sharpen(Marker& marker) const;
  /// Lets the analyzer do the same for a function that was not.
  [[nodiscard]] Call withArgumentNames(llvm::CallBase& call) const;

private:
  using CallKey = std::tuple<const llvm::DIScope*, unsigned, unsigned>;

  static CallKey keyOf(const llvm::DILocation& call);
  /// The names that were noted for this call, or for one that it was inlined through.
  [[nodiscard]] std::set<size_t> passedAt(const llvm::Instruction& instruction) const;

  /// Positions among the names.
  std::multimap<const llvm::Value*, size_t> byBase_;
  std::multimap<CallKey, size_t> byCall_;
  std::vector<std::pair<Place, Marker>> names_;
};

} // namespace lockgap::pass
