#pragma once

#include "analyzer/engines/scan/field_uses.h"

namespace lockgap::scan {

/// The other names that a field's bytes have: a struct that is cleared or copied whole, another
/// member of a union, or a bit-field of the same word.
class Overlaps {
public:
  Overlaps(const Program& program, const UsesByField& uses);

  /// The uses of those names that can conflict with one of the field.
  [[nodiscard]] std::vector<Use> usesBeside(Text field) const;

private:
  void add(Text one, Text other);

  const UsesByField& uses_;
  std::multimap<Text, Text> others_;
};

} // namespace lockgap::scan
