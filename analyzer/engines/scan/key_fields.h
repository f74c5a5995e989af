#pragma once

#include "analyzer/engines/scan/program.h"

namespace lockgap::scan {

enum class Follow : std::uint8_t { KeyFields, AllFields };

/// RaceMiner's first stage: the fields that a lock may be meant for, and the functions that matter
/// to them. Following only those is most of what makes the later stages fast.
class KeyFields {
public:
  KeyFields(const Program& program, Follow follow);

  /// Some function that takes or asserts a lock writes it, or calls a function that does.
  [[nodiscard]] bool contains(Text field) const { return field < isKey_.size() && isKey_[field]; }
  /// It or a callee touches a key field or a lock, or starts or stops callbacks.
  [[nodiscard]] bool matters(FunctionId function) const { return matters_[function]; }

private:
  void noteWrites(const Function& function);
  [[nodiscard]] bool mattersItself(const Program& program, const Function& function) const;

  std::vector<bool> isKey_;
  std::vector<bool> matters_;
};

} // namespace lockgap::scan
