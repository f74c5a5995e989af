#pragma once

#include "analyzer/base/finding/triage.h"
#include "analyzer/engines/scan/contexts.h"

namespace lockgap::scan {

/// One access in one situation.
struct Use {
  NodeId node = 0;
  const Touch* touch = nullptr;
  const Step* step = nullptr;
  FunctionId function = 0;
  /// The author marked it as racing on purpose.
  bool isDeclared = false;
  /// The kind of callback that it runs in.
  Activities activity = 0;
  /// For an element of an array: its index, or that this is not constant.
  std::optional<std::int64_t> element;
  bool isAnyElement = false;

  [[nodiscard]] bool isWrite() const { return step->kind == Step::Kind::Write; }
  /// Whether each is of a kind that may be running when the other happens.
  [[nodiscard]] bool mayRunBeside(const Use& other) const {
    return (touch->running & other.activity) != 0 && (other.touch->running & activity) != 0;
  }
  /// Uses that agree on this race with the same others.
  [[nodiscard]] auto kind() const {
    return std::tuple(isWrite(), touch->locks, touch->running, activity, touch->home, element,
                      isAnyElement);
  }
};

Use useOf(const Contexts& contexts, NodeId node, const Touch& touch);

FieldUsage<FunctionId> usageOf(const Program& program, const std::vector<Use>& uses);
RaceUsage raceUsageOf(const Program& program, const Use& offender, const Use& other,
                      const FieldUsage<FunctionId>& usage);

/// RaceMiner's key fields, those that some code accesses under a lock, each with all its uses
/// ordered by function.
std::map<Text, std::vector<Use>> usesOfKeyFields(const Contexts& contexts);

} // namespace lockgap::scan
