#pragma once

#include "analyzer/engines/scan/field_uses.h"

namespace lockgap::scan {

/// An object that has operations of its own, or points to a table of them, has one of each at a
/// time. Files that offer the same one are then its protocols, chips or buses, and exclude each
/// other.
class BackEnds {
public:
  explicit BackEnds(const Program& program);

  /// Whether the two are in files that cannot both serve the object which has the field.
  [[nodiscard]] bool areRivals(const Use& first, const Use& second) const;

private:
  /// The units that fill one slot, and those that call through it.
  struct Operation {
    std::set<Index> offeredBy;
    std::set<Index> calledBy;

    [[nodiscard]] bool hasBackEnd(Index unit) const {
      return offeredBy.contains(unit) && !calledBy.contains(unit);
    }
  };

  void noteCall(const Function& caller, size_t step);

  const Program& program_;
  std::map<Text, Operation> operations_;
  /// By the struct that chooses what is in them.
  std::map<std::string_view, std::set<Text>> slots_;
};

} // namespace lockgap::scan
