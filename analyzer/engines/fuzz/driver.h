#pragma once

#include "analyzer/engines/fuzz/input/inputs.h"
#include "analyzer/engines/trace/log/site_table.h"

namespace lockgap::fuzz {

/// What the instrumented modules say of themselves.
struct Driver {
  /// By their ids, so the first is a blank.
  std::vector<Site> sites{1};
  Inputs inputs;
  Summaries summaries;

  /// In the order in which they load, which is that of the ids.
  void add(const std::string& module, SiteTable table);
};

} // namespace lockgap::fuzz
