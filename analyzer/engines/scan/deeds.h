#pragma once

#include "analyzer/engines/scan/contexts.h"

namespace lockgap::scan {

/// What a stretch of code and its callees do that matters to a lock around it.
struct Deeds {
  std::set<Text> locks;
  /// A call that is known to sleep.
  Text sleepsIn = 0;
  /// The kernel's functions that it waits in, by the kinds of callback that each waits for.
  std::map<Activities, const Step*> waits;
  /// The functions outside the scan that it calls, and that the knowledge does not call atomic.
  std::set<Text> unknownCalls;
  /// The function pointers that it calls, by their fields.
  std::set<Text> pointerCalls;

  void add(const Deeds& other);
};

class DeedFinder {
public:
  explicit DeedFinder(const Program& program) : program_(program) {}

  [[nodiscard]] const Deeds& at(const Function& function, const Step& step) const;
  [[nodiscard]] const Deeds& of(FunctionId id) const;

private:
  [[nodiscard]] Deeds ofKernel(const Function& caller, const Step& call) const;

  const Program& program_;
  mutable std::map<FunctionId, Deeds> known_;
  mutable std::unordered_map<const Step*, Deeds> ofSteps_;
};

} // namespace lockgap::scan
