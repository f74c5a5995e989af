#pragma once

#include "analyzer/engines/scan/program.h"

namespace lockgap::scan {

enum class Follow : std::uint8_t { KeyFields, AllFields };

/// RaceMiner's first stage: the fields that a lock may be meant for, and the functions that matter
/// to them. Following only those is most of what makes the later stages fast.
class KeyFields {
public:
  KeyFields(const Program& program, Follow follow);

  /// It is written, and a function that takes or asserts a lock uses it within two calls.
  [[nodiscard]] bool contains(Text field) const { return field < isKey_.size() && isKey_[field]; }
  /// It or a callee touches a key field or a lock.
  [[nodiscard]] bool matters(FunctionId function) const { return matters_[function]; }

private:
  void findKeys(const Program& program, const std::vector<std::vector<FunctionId>>& callers);
  [[nodiscard]] bool mattersItself(const Function& function) const;

  std::vector<bool> isKey_;
  std::vector<bool> matters_;
};

} // namespace lockgap::scan
