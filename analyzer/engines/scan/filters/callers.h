#pragma once

#include "analyzer/engines/scan/filters/filter.h"

namespace lockgap::scan {

/// Doubts that a path is called as it seems to be, and without the lock.
class Callers {
public:
  explicit Callers(const Contexts& contexts);

  [[nodiscard]] Doubt doubtAbout(const Pair& pair) const;

private:
  void findWholeModules();
  void findLocksOverDrivers();
  [[nodiscard]] bool takesLock(const Side& side, Text lock) const;
  [[nodiscard]] bool mayMissItsTarget(const Side& side, Text lock) const;
  [[nodiscard]] bool mayTakeTurns(const Pair& pair) const;
  [[nodiscard]] bool mayBeDead(const Entry& entry) const;
  [[nodiscard]] bool mayBeCalledWith(const Side& side, Text lock) const;
  [[nodiscard]] bool mayPointTo(Text pointer, Text lock) const;
  [[nodiscard]] bool mayShareLock(const Side& one, const Side& other) const;

  const Contexts& contexts_;
  const Program& program_;
  /// Those of which several files were scanned, with callbacks among them.
  std::set<Text> wholeModules_;
  /// Those that a library holds while it calls drivers that were not scanned.
  std::set<Text> heldOverDrivers_;
  /// The locks whose addresses are stored in each pointer. 0 stands for any other.
  std::map<std::string_view, std::set<Text>> targets_;
};

} // namespace lockgap::scan
