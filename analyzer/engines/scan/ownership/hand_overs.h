#pragma once

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/engines/scan/ownership/requests.h"
#include "analyzer/engines/scan/ownership/use_counts.h"

namespace lockgap::scan {

/// Tells when code needs no lock, as it has the object to itself.
class HandOvers {
public:
  explicit HandOvers(const Contexts& contexts)
      : contexts_(contexts), program_(contexts.program()), requests_(contexts),
        useCounts_(contexts) {}

  /// What keeps the two apart, if anything is seen to. The offender lacks that lock.
  [[nodiscard]] std::string between(const Use& offender, const Use& other, Text lock) const;
  /// Whether it runs where objects tend to change hands, seen or not.
  [[nodiscard]] bool areUsualAt(const Use& use) const;

private:
  [[nodiscard]] const Entry& entryOf(const Use& use) const;
  [[nodiscard]] bool runsOnlyIn(const Use& use, const knowledge::Names& callbacks) const;
  [[nodiscard]] bool isPlainStore(const Use& use) const;
  [[nodiscard]] bool isOnlyUser(const Use& use, const Use& other) const;

  const Contexts& contexts_;
  const Program& program_;
  Requests requests_;
  UseCounts useCounts_;
};

} // namespace lockgap::scan
