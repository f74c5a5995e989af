#pragma once

#include "analyzer/engines/scan/filters/filter.h"
#include "analyzer/engines/scan/filters/requests.h"
#include "analyzer/engines/scan/filters/use_counts.h"

namespace lockgap::scan {

/// Tells when code needs no lock, as it has the object to itself.
class HandOvers {
public:
  HandOvers(const Contexts& contexts, const Gates& gates)
      : contexts_(contexts), program_(contexts.program()), gates_(gates), requests_(contexts),
        useCounts_(contexts) {}

  [[nodiscard]] Doubt doubtAbout(const Pair& pair) const;
  [[nodiscard]] const UseCounts& useCounts() const { return useCounts_; }

private:
  [[nodiscard]] bool runsOnlyIn(const Use& use, knowledge::Names knowledge::Table::* list) const;
  [[nodiscard]] std::set<Text> cursorsOf(const Side& side) const;
  [[nodiscard]] bool haveOwnCursors(const Side& one, const Side& other) const;
  [[nodiscard]] bool isOnlyUser(const Use& use, const Use& other) const;
  [[nodiscard]] Doubt aboutRequests(const Pair& pair) const;
  [[nodiscard]] bool isTestedUnderLock(const Gate& gate, const Side& side) const;
  [[nodiscard]] Doubt aboutFlags(const Pair& pair) const;

  const Contexts& contexts_;
  const Program& program_;
  const Gates& gates_;
  Requests requests_;
  UseCounts useCounts_;
};

} // namespace lockgap::scan
