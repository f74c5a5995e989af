#pragma once

#include "analyzer/base/finding/triage.h"
#include "analyzer/engines/scan/contexts.h"

namespace lockgap::scan {

/// One access in one context.
struct Use {
  NodeId node = 0;
  const Touch* touch = nullptr;
  const Step* step = nullptr;
  FunctionId function = 0;
  /// The author marked it as racing on purpose.
  bool isDeclared = false;
  /// A probe or a removal counts or lists its device in a global. Whatever state that device is
  /// in, the others are running, or being probed.
  bool isForAllDevices = false;
  /// One like those that it runs in.
  const Entry* entry = nullptr;
  const Phase* phase = nullptr;
  const Traits* traits = nullptr;

  [[nodiscard]] bool isWrite() const { return step->kind == Step::Kind::Write; }
  /// A write whose value does not depend on what was there.
  [[nodiscard]] bool isPlainStore() const;
  /// Whether each is in a callback that may be running when the other happens.
  [[nodiscard]] bool mayRunBeside(const Use& other) const {
    return phase->lets(other.entry->kind->is, other.entry->item) &&
           other.phase->lets(entry->kind->is, entry->item);
  }
};

Use useOf(const Contexts& contexts, NodeId node, const Touch& touch);

FieldUsage<FunctionId> usageOf(const Program& program, const std::vector<Use>& uses);
RaceUsage raceUsageOf(const Program& program, const Use& offender, const Use& other,
                      const FieldUsage<FunctionId>& usage);

/// Each field that is followed, with all its uses ordered by function.
using UsesByField = std::map<Text, std::vector<Use>>;
UsesByField usesOfKeyFields(const Contexts& contexts);

} // namespace lockgap::scan
