#pragma once

#include "analyzer/base/knowledge/life_cycle.h"
#include "analyzer/engines/scan/flow/locksets.h"
#include "analyzer/engines/scan/program.h"

namespace lockgap::scan {

/// How much is known of whoever calls an entry.
enum class Caller : std::uint8_t {
  /// The table of kernel knowledge says what the core holds around it.
  Known,
  /// The core calls it through a slot that the table lacks.
  Core,
  /// Nothing that was scanned calls it.
  Unknown,
  /// Its address went somewhere that could not be followed, so its caller may hold any lock.
  Untraced,
};

/// A function that calling contexts start from.
struct Entry {
  FunctionId function = 0;
  Text slot = 0;
  Caller caller = Caller::Unknown;
  const knowledge::Activity* kind = nullptr;
  LocksetId locks = 0;
  Text module = 0;
  /// The member that is its work item, its timer or the like.
  Text item = 0;
  /// The positions of the arguments that the core has made for this call alone.
  std::vector<std::uint8_t> ownArguments;

  /// Entries that agree on this can run beside the same others.
  [[nodiscard]] auto likeness() const { return std::tuple(kind, caller, module, item); }
};

/// Those whose callers are best known come first.
std::vector<Entry> findEntries(Program& program, Locksets& locksets);

Entry untracedEntry(const Program& program, FunctionId function);

} // namespace lockgap::scan
