#pragma once

#include "analyzer/engines/scan/input/summary_cache.h"
#include "analyzer/engines/scan/program.h"

namespace lockgap::scan {

/// Files that calls, a module or a private header tie together, as a driver and its library. No
/// object is shared between two of these, so each is analysed on its own.
using Component = std::vector<const Summarised*>;

struct Partition {
  /// The largest first. Each keeps the order of the files.
  std::vector<Component> components;
  /// The files that have no summary.
  std::vector<const Summarised*> skipped;
  /// The modules that are analysed without their users.
  std::vector<std::string> librariesApart;
};

/// A subsystem's core would tie all its drivers together, and the kernel's would tie the whole
/// tree. So a library joins its users only if that makes no component of more than `mostFiles`.
Partition partition(const std::vector<Summarised>& files, unsigned threads, size_t mostFiles = 300);

/// Adds the files to an empty program, and links it.
void load(const Component& files, Program& program);

} // namespace lockgap::scan
