#pragma once

#include "analyzer/engines/scan/filters/callers.h"
#include "analyzer/engines/scan/filters/hand_overs.h"
#include "analyzer/engines/scan/filters/instances.h"
#include "analyzer/engines/scan/filters/life_cycles.h"

namespace lockgap::scan {

/// All the filters. docs/scan.md says what each costs and gains.
class Filters {
public:
  Filters(const Contexts& contexts, const Sides& sides)
      : contexts_(contexts), callers_(contexts), instances_(contexts),
        handOvers_(contexts, sides.gates()) {}

  /// That of the first filter which has one.
  [[nodiscard]] Doubt doubtAbout(const Pair& pair) const {
    Doubt doubt = callers_.doubtAbout(pair);
    doubt = doubt ? doubt : instances_.doubtAbout(pair);
    doubt = doubt ? doubt : handOvers_.doubtAbout(pair);
    return doubt ? doubt : doubtAboutLifeCycle(contexts_.program(), handOvers_.useCounts(), pair);
  }

private:
  const Contexts& contexts_;
  Callers callers_;
  Instances instances_;
  HandOvers handOvers_;
};

} // namespace lockgap::scan
