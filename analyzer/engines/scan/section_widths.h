#pragma once

#include "analyzer/engines/scan/field_uses.h"

namespace lockgap::scan {

/// In fields written. A section that writes more says little about any one of them.
inline constexpr unsigned wideSection = 24;
/// One that writes no more than this was made for them.
inline constexpr unsigned narrowSection = 12;
inline constexpr unsigned tightSection = 4;

/// Measures critical sections. All those of one function for one lock count as one.
class SectionWidths {
public:
  explicit SectionWidths(const Contexts& contexts);

  /// Whether it has lockdep_assert_held() or __must_hold() for the lock.
  [[nodiscard]] bool asserts(FunctionId function, Text lock) const {
    return asserted_.contains({function, lock});
  }
  /// Of the sections that make one of these uses themselves or through one call. Counting stops
  /// just past wideSection.
  [[nodiscard]] unsigned narrowestAround(const std::vector<Use>& uses, Text lock) const;

private:
  [[nodiscard]] bool handles(NodeId node, Text lock) const;
  [[nodiscard]] unsigned widthOf(NodeId start, Text lock) const;

  const Contexts& contexts_;
  std::set<std::pair<FunctionId, Text>> asserted_;
  mutable std::map<std::pair<NodeId, Text>, unsigned> widths_;
};

} // namespace lockgap::scan
