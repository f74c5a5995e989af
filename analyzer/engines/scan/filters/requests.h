#pragma once

#include "analyzer/engines/scan/field_uses.h"

namespace lockgap::scan {

/// A request such as an URB is its submitter's until it is submitted, and then its completion's.
class Requests {
public:
  explicit Requests(const Contexts& contexts) : contexts_(contexts), program_(contexts.program()) {}

  /// Whether its function is about to submit one, has failed to, or has cancelled it.
  [[nodiscard]] bool areIdleAt(const Use& use) const;
  /// Whether some holder of the lock submits one and waits for it.
  [[nodiscard]] bool areAwaitedUnder(Text lock) const;
  [[nodiscard]] bool areSubmittedBy(FunctionId function) const {
    return handlingIn(function).submits;
  }

private:
  /// What a step does to requests, itself or in a callee.
  struct Handling {
    bool submits = false;
    bool waits = false;
    bool cancels = false;
  };

  [[nodiscard]] Handling handlingAt(const Function& function, Index step) const;
  [[nodiscard]] Handling handlingIn(FunctionId id) const;
  [[nodiscard]] bool isAwaited(const Function& function, Index submit, Text lock) const;

  const Contexts& contexts_;
  const Program& program_;
  mutable std::map<FunctionId, Handling> handlings_;
  mutable std::map<Text, bool> awaitedUnder_;
};

} // namespace lockgap::scan
