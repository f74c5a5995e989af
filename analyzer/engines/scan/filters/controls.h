#pragma once

#include "analyzer/engines/scan/filters/control_flow.h"

namespace lockgap::scan {

/// What some code may do to the callbacks around it, on any of its paths.
struct Control {
  /// The kinds that it waits for the end of.
  knowledge::Activities drains = 0;
  knowledge::Activities starts = 0;
  /// The kinds that it makes known to the core, which calls them from then on.
  knowledge::Activities registers = 0;
  bool submits = false;

  /// For what comes after it.
  void add(const Control& later);
  bool operator==(const Control&) const = default;
};

class Controls {
public:
  Controls(const Program& program, const ControlFlows& flows) : program_(program), flows_(flows) {}

  /// Adds what the function may do before that step, and after it.
  void addAround(const Function& function, Index step, Control& before, Control& after) const;

private:
  [[nodiscard]] Control ofKernel(const Function& caller, Index step) const;
  [[nodiscard]] Control at(const Function& function, Index step, unsigned depth) const;
  [[nodiscard]] Control of(const Function& function, unsigned depth) const;

  const Program& program_;
  const ControlFlows& flows_;
  mutable std::map<std::pair<const Function*, unsigned>, Control> wholes_;
  /// The steps of each function that do anything.
  mutable std::unordered_map<const Function*, std::vector<std::pair<Index, Control>>> steps_;
};

} // namespace lockgap::scan
