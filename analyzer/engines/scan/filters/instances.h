#pragma once

#include "analyzer/engines/scan/filters/back_ends.h"
#include "analyzer/engines/scan/filters/filter.h"

namespace lockgap::scan {

/// Doubts that the two sides have one and the same object.
class Instances {
public:
  explicit Instances(const Contexts& contexts);

  [[nodiscard]] Doubt doubtAbout(const Pair& pair) const;

private:
  /// A function, and an object that it allocates.
  using Allocation = std::pair<const Function*, Index>;

  [[nodiscard]] bool areSiblings(const Side& one, const Side& other) const;
  [[nodiscard]] bool areInDifferentPlaces(const Side& one, const Side& other) const;
  [[nodiscard]] Doubt doubtAboutObjectWithoutLock(const Pair& pair) const;

  const Contexts& contexts_;
  const Program& program_;
  BackEnds backEnds_;
  /// What is stored in each pointer. Nothing, if that is not always a new object.
  std::map<Text, std::optional<std::set<Allocation>>> stored_;
};

} // namespace lockgap::scan
